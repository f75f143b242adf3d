# The congestion warning for one RSU and round. The arrays run in parallel.

string rsu
uint64 round
string[] zones
uint32[] count     # of all vehicles: the reported count, divided by the equipped share
uint8[] congested  # 1 or 0
