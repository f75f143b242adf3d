# The latest count of every zone in the city. The arrays run in parallel.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

uint64 round
string[] rsu
string[] zones
float64[] x      # the zone's centre, in metres
float64[] y
float64[] count  # divided by the equipped share; NaN where there is no recent result
float64[] level  # from 0, empty, to 1, congested; NaN likewise
