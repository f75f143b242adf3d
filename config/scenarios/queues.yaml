# The queue at each of the demo town's lights, from the stopped flag: /cipherlane/queues.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
applications:
  queues: {spacing_m: 7}  # its cars are 4.5 m long, and stop 2.5 m apart
