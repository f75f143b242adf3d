# The mean speed in each half of the demo town. The TMC adds two RSUs' encrypted sums, and decrypts
# the total: /cipherlane/regions.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
applications:
  regions:
    - {name: south, rsus: [junction_A0, junction_B0]}
    - {name: north, rsus: [junction_A1, junction_B1]}
