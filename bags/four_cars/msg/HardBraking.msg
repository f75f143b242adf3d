# Hard braking at one RSU. The arrays run in parallel.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
string[] zones
float64[] events  # in this round, divided by the equipped share; NaN in a zone below min_cohort
uint64[] total    # of the published events since the TMC started
float64 total_sd  # the standard deviation of the privacy noise in each total; 0 when exact
