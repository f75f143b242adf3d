# The queues at one RSU in one round. The arrays run in parallel.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
string[] zones
float64[] stopped   # vehicles, divided by the equipped share; NaN in a zone below min_cohort
float64[] length_m  # NaN likewise
