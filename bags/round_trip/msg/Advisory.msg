# The TMC's advice, as a `vehicle` received it through an RSU.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string vehicle
string rsu
uint64 round         # of the results that the advice rests on
float64[] speed_mps  # the speed that traffic keeps in each of the RSU's zones; NaN where withheld
