# The sums of a scenario's `reporting.fields`, for one RSU and round.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
string[] zones
string[] fields
float64[] sums  # zone after zone; in each, field after field; NaN in a zone below min_cohort
float64[] sums_sd  # the standard deviation of the privacy noise in each; 0 when exact
