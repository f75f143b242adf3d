# The green light of every zone that has a signal. The arrays run in parallel.
# Times are in seconds from the start of the round, and NaN where they are not known.

std_msgs/Header header  # stamped with the start of the round
float64 time_s          # the traffic's time in the round; NaN where the sender does not know it

uint64 round
string[] rsu
string[] zones
float64[] green_from_s   # when the next green starts; 0 while it is green
float64[] green_until_s  # when that green ends
float64[] cycle_s        # after which it all repeats
