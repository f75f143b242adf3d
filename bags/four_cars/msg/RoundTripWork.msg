# One trial of the round-trip workflow, as the receiver saw it on its own clock.

uint64 round
int64 reassemble_ns
int64 deserialize_ns
int64 encrypt_ns  # of the other vehicles' values
int64 add_ns
int64 finish_sum_ns
int64 serialize_ns
int64 fragment_ns
uint32 ciphertext_bytes
uint32 packets  # of the first transmission
uint32 bytes    # UDP payload of the first transmission
