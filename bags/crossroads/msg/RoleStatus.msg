# Twice a second from every role. All counts are totals since the role started.

string role  # fleet, vehicle, radio, backhaul, rsu or tmc
string name
bool ready
Counter[] counters
Counter[] drops  # by reason
