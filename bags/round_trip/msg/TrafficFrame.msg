# Ground truth: every vehicle in one round. The arrays run in parallel.
# A source that knows the future publishes a frame ahead of its round.

uint64 round     # starts at round * period
float64 time_s   # the traffic's own time
string[] ids
float64[] x      # metres, right-handed map frame
float64[] y
float64[] speed  # m/s
