# Ground truth: a decrypted sum before any mean is withheld, laid out like one report.

string rsu
uint64 round
bool published  # false where the TMC found that no honest cohort could give this sum
int64[] values
