# The traffic time that a round stands for. Recorded even when ground truth is not.

uint64 round
float64 time_s
