# One region in one round: its RSUs' sums, added before they were decrypted.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string region
uint64 round
string[] rsus           # those whose sums are in it
uint32 reporters        # 0 with privacy noise
uint32 count            # divided by the equipped share
float64 mean_speed_mps  # NaN where it would show the speed of fewer than min_cohort vehicles
int64 decrypted_ns      # when the result was ready
float64 count_sd           # as in ZoneResult
float64 mean_speed_sd_mps
