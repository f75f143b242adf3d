# Counts the demo town's drivers who brake hard, most of them for a light: /cipherlane/hard_braking.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
reporting: {hard_braking_mps2: 4}
applications:
  hard_braking: true
