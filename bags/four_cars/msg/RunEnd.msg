# How a run ended. The last message of a bag.

uint8 FINISHED=1  # the traffic, or a guest's input, came to its end
uint8 STOPPED=2   # the user asked the run to stop
uint8 FAILED=3    # a fault cut the run short

uint8 outcome
string cause  # in words; empty for FINISHED
