# Ground truth: the green-light speed that each vehicle worked out for itself in one round.
# The arrays run in parallel.

string rsu
uint64 round
uint64[] window_round  # of the GreenWindows that the advice rests on
string[] vehicle
string[] zones
float64[] distance_m   # to the stop line
float64[] speed_mps
