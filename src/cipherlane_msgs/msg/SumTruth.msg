# Ground truth: a decrypted sum before any mean is withheld, laid out like one report.
# With privacy noise it is a sum of weighted reports, and has the RSU's noise in it.

string rsu
uint64 round
bool published  # false where the TMC found that no honest cohort could give this sum
int64[] values
