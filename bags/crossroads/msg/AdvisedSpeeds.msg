# Ground truth: the lowest speed that each vehicle near one RSU is advised of in one round, by any
# application. Simulated drivers follow this. The arrays run in parallel.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
string[] vehicle
float64[] speed_mps
