# Tells the TMC to advise the vehicles in one zone of a speed. It replaces that zone's advice.

uint32 DEFAULT_FOR_S=10

# The TMC reads neither of these. A sender may copy them from the result that it acts on.
std_msgs/Header header
float64 time_s

string rsu
string zone
float64 speed_mps  # the highest that they should drive; NaN withdraws the advice
float64 for_s      # how long the advice holds; 0 stands for DEFAULT_FOR_S
