# Ground truth: the plaintext that one end put into a trial of the round-trip workflow.

uint64 round
bool sender
uint32[] values  # vehicle after vehicle
