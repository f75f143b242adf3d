# Hard braking at one RSU. The arrays run in parallel.

string rsu
uint64 round
string[] zones
float64[] events  # in this round, divided by the equipped share; NaN in a zone below min_cohort
uint64[] total    # of the published events since the TMC started
float64 total_sd  # the standard deviation of the privacy noise in each total; 0 when exact
