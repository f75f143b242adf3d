# Ground truth: a TrafficFrame with the fields of the user's own. In a scenario that has such
# fields, the fleet takes this in place of the frame, so that it never has one without the other.

uint64 round
float64 time_s
string[] ids
float64[] x
float64[] y
float64[] speed
string[] fields  # as `reporting.fields` names them
uint32[] values  # in steps; vehicle after vehicle; in each, field after field
