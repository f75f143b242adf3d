# What the TMC publishes for one RSU and round.

string rsu
uint64 round
uint32 reporters    # 0 with privacy noise, which does not cover it
ZoneResult[] zones
int64 decrypted_ns  # when the result was ready
uint32 decrypt_ns   # how long loading and decrypting the sum took
