# A ping and its answer, as the end that asked for the link saw them: a vehicle towards its RSU, or
# an RSU towards the TMC. The other end's clock minus this end's was at least
# remote_ns - received_ns, and at most remote_ns - sent_ns.

string station  # whose clock this end has: fleet, a vehicle's name or an RSU's
string rsu
bool backhaul   # between RSU and TMC
uint32 link
int64 sent_ns      # on this end's clock
int64 remote_ns    # when the other end answered, on its clock
int64 received_ns  # on this end's clock
int64 applied_ns   # its own estimate from now on, 0 while the readings allow; a vehicle keeps rounds by it
