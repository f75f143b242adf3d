# One packet of the wire format: the same bytes as one UDP datagram.

uint64 peer  # the dialing end's address: the sender on an uplink, the addressee on a downlink
uint8[] data
