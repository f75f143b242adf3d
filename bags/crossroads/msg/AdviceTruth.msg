# Ground truth: the green-light speed that each vehicle worked out for itself in one round.
# The arrays run in parallel.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
uint64[] window_round  # of the GreenWindows that the advice rests on
string[] vehicle
string[] zones
float64[] distance_m   # to the stop line
float64[] speed_mps
