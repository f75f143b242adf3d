# Ground truth: the lowest speed that each vehicle near one RSU is advised of in one round, by any
# application. Simulated drivers follow this. The arrays run in parallel.

string rsu
uint64 round
string[] vehicle
float64[] speed_mps
