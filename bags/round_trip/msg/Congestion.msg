# The congestion warning for one RSU and round. The arrays run in parallel.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
string[] zones
uint32[] count     # of all vehicles: the reported count, divided by the equipped share
uint8[] congested  # 1 or 0
