# The latest count of every zone in the city. The arrays run in parallel.

uint64 round
string[] rsu
string[] zones
float64[] x      # the zone's centre, in metres
float64[] y
float64[] count  # divided by the equipped share; NaN where there is no recent result
float64[] level  # from 0, empty, to 1, congested; NaN likewise
