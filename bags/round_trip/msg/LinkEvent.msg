# A step in the life of a link, as one end saw it.

uint8 ESTABLISHED=1  # a full handshake succeeded
uint8 RESUMED=2      # a resumption succeeded
uint8 FAILED=3       # an attempt was given up
uint8 LOST=4         # the other end fell silent
uint8 JOINED=5       # the vehicle has all it needs to report
uint8 LEFT=6         # the vehicle left the RSU's range
uint8 ABANDONED=7    # the vehicle left the RSU's range during an attempt

uint8 event
int64 time_ns
string rsu
bool dialer    # seen by the end that asked for the link: the vehicle, or the RSU towards the TMC
bool backhaul  # between RSU and TMC
uint32 link

# For an attempt, from its first packet: at the dialer with both directions and every retry counted.
int64 duration_ns
uint32 bytes
uint32 packets
uint32 retries
int64 outage_ns  # since the other end was last heard, where this link replaces a lost one; else 0

# This end's compute time.
uint32 kem_keygen_ns
uint32 encapsulate_ns
uint32 decapsulate_ns
uint32 derive_keys_ns
uint32 sign_ns
uint32 verify_ns
