# The workflow of "Experimental Evaluation of Post-Quantum Homomorphic Encryption for
# Privacy-Preserving V2X Communication": 20 round trips, each of which counts 50 vehicles.
#   ./cipherlane run round_trip --set encryption.scheme=ckks-mean --set reporting.rate_hz=0.5
#   ./cipherlane run round_trip --set encryption.profile=none      # the 4-byte baseline
workflow: round_trip
duration_s: 20
traffic: {source: synthetic, vehicles: 50}
rsus:
  - {name: receiver, position: [0, 0]}
reporting: {rate_hz: 1}
encryption: {profile: paper, scheme: bfv}
handshake: {suite: none}
link: {preset: wifi, mtu: 1432, recovery: nack}  # 1,400 bytes of payload a fragment
