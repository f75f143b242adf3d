# Counts the demo town's drivers who brake hard, at 4 m/s² or more: /cipherlane/hard_braking.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
applications:
  hard_braking: true
