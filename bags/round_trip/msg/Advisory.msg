# The TMC's advice, as a `vehicle` received it through an RSU.

string vehicle
string rsu
uint64 round         # of the results that the advice rests on
float64[] speed_mps  # the speed that traffic keeps in each of the RSU's zones; NaN where withheld
