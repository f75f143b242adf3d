# One trial of the round-trip workflow, as the sender saw it on its own clock.

uint64 round
uint32 vehicles  # whose values are in the result, the sender's included
bool answered    # false if no result came by the deadline
int64 rtt_ns     # from the start of encrypting to the decrypted result
int64 encrypt_ns
int64 serialize_ns
int64 fragment_ns
int64 reassemble_ns
int64 deserialize_ns
int64 decrypt_ns
uint32 ciphertext_bytes
uint32 packets  # of the first transmission
uint32 bytes    # UDP payload of the first transmission
float64[] result
