string name
uint32 count
float64 mean_speed_mps  # NaN when the count is below min_cohort
