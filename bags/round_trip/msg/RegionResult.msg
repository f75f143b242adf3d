# One region in one round: its RSUs' sums, added before they were decrypted.

string region
uint64 round
string[] rsus           # those whose sums are in it
uint32 reporters
uint32 count
float64 mean_speed_mps  # NaN when the count is below min_cohort
int64 decrypted_ns      # when the result was ready
