# A round as the RSU closed it. The arrays run in parallel, one entry for each counted report.

string rsu
uint64 round
int64 closed_ns
bool complete     # closed because every expected vehicle had reported, not by the deadline
bool withheld     # it has no result: there were fewer than min_cohort reports, or it was a probe
uint32[] link
int64[] arrived_ns  # when the packet that completed the report came in
uint32[] reassemble_ns
uint32[] deserialize_ns
uint32[] add_ns
uint32 finish_sum_ns
uint32 sum_bytes
