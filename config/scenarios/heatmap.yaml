# How congested all 16 approaches of the demo town are, once a second: /cipherlane/heatmap.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
applications:
  congestion: {min_vehicles: 5, below_mps: 3}  # level 1
  heatmap: {interval_s: 1}
