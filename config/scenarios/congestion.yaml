# Warns of the demo town's approaches as they fill up at a red light: /cipherlane/congestion.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
applications:
  congestion: {min_vehicles: 5, below_mps: 3, hold_s: 2}
