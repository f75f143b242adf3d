# The recorder's figures for one published round, over the reports that were counted.

string rsu
uint64 round
uint32 reports
uint32 fragments
uint64 bytes

# Means over the reports, but for decrypt, which happens once.
float64 encrypt_ms
float64 serialize_ms
float64 fragment_ms
float64 transit_ms  # from the end of serializing to the arrival of the last packet
float64 reassemble_ms
float64 deserialize_ms
float64 add_ms
float64 decrypt_ms

# From a vehicle's sample to the decrypted result.
float64 latency_ms      # mean
float64 latency_max_ms

# Of latency_ms over this RSU's rounds so far.
float64 jitter_ms         # the running estimate of RFC 3550, section 6.4.1
float64 latency_stddev_ms # population standard deviation
