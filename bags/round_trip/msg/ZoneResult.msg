string name
uint32 count
float64 mean_speed_mps     # NaN when the count is below min_cohort, or lost in the noise
float64 count_sd           # the standard deviation of the privacy noise in the count; 0 when exact
float64 mean_speed_sd_mps  # likewise; with noise, NaN where the mean is
