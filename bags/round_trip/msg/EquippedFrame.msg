# Ground truth: a TrafficFields of the equipped vehicles alone. In a scenario in which some are not
# equipped, the fleet takes this in place of the frame, and so knows nothing of the others.

uint64 round
float64 time_s
string[] ids
float64[] x
float64[] y
float64[] speed
string[] fields
uint32[] values
