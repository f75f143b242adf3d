# The encryption parameters that a run derived from its scenario.

string profile
string scheme
uint32 ring_dimension     # 0 for profile none
float64 log2_q
uint64 plaintext_modulus  # 0 where the scheme has none
uint32 word_bits          # bits sent for a coefficient; 0 where OpenFHE serializes
string security_level     # the strongest table of OpenFHE's that these parameters pass
uint32 capacity           # the most reports in one sum
uint32 ciphertext_bytes   # the encrypted part of one report
uint32 pad_bytes          # 0 without pads
uint32 reports_per_pad
uint32 tolerance          # a sum that is off by more steps than this is wrong; 0 if exact
