# The sums of a scenario's `reporting.fields`, for one RSU and round.

string rsu
uint64 round
string[] zones
string[] fields
float64[] sums  # zone after zone; in each, field after field; NaN in a zone below min_cohort
float64[] sums_sd  # the standard deviation of the privacy noise in each; 0 when exact
