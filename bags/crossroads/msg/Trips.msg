# The trips that ended during a run, as the traffic simulator counted them. The arrays run in
# parallel.

string[] ids
uint8[] equipped         # 1 or 0
uint8[] follows_advice   # 1 or 0
float64[] depart_s       # on the traffic's clock
float64[] travel_time_s
float64[] time_loss_s    # against driving at the desired speed all the way
float64[] stops
float64[] fuel_g
