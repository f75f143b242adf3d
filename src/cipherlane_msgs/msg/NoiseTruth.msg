# Ground truth: the privacy noise that one station added to a sum, laid out like SumTruth.

string rsu
uint64 round
bool by_key_holder  # after decrypting; otherwise by the RSU, under the encryption
int64[] values
