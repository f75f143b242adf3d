# The vehicles of the CARLA server on this machine, with RSUs at the junctions of its town.
# Without a GPU, SUMO drives the same town, and the RSUs stay where they are:
#   --set traffic.source=sumo --set traffic.path=Town10HD.xodr
duration_s: 60
traffic: {source: carla}
rsus: auto
