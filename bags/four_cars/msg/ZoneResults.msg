# What the TMC publishes for one RSU and round.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
uint32 reporters    # 0 with privacy noise, which does not cover it
ZoneResult[] zones
int64 decrypted_ns  # when the result was ready
uint32 decrypt_ns   # how long loading and decrypting the sum took
