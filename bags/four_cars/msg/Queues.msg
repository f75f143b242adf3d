# The queues at one RSU in one round. The arrays run in parallel.

string rsu
uint64 round
string[] zones
float64[] stopped   # vehicles, divided by the equipped share; NaN in a zone below min_cohort
float64[] length_m  # NaN likewise
