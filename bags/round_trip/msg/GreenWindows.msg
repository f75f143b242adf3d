# When each signalled zone of one RSU can be crossed without stopping, as the TMC tells vehicles.
# The arrays run in parallel, one entry for each window, so a zone may recur.
# Times are in seconds from the start of the round.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

string rsu
uint64 round
string[] zones
float64[] open_s          # the light is green and its queue has left
float64[] close_s
float64[] mean_speed_mps  # of the vehicles that are moving; NaN where it is withheld
