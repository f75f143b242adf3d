# The reports that one fleet or vehicle sent to one RSU in one round. The arrays run in parallel.
# Times are on the RSU's clock.

string rsu
uint64 round
uint32 in_range      # vehicles that were in range, with a link or without
uint32[] link
int64[] sampled_ns   # when the vehicle was to take its sample: the start of the round
uint32[] encrypt_ns
uint32[] serialize_ns
uint32[] fragment_ns
uint32[] packets     # of the first transmission
uint32[] bytes       # UDP payload of the first transmission
