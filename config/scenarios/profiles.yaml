# Light enough for every profile and scheme, and with the single zone that ckks-mean needs:
#   ./cipherlane run profiles --set encryption.profile=paper --set encryption.scheme=ckks-mean
duration_s: 6
traffic: {source: synthetic, vehicles: 4}
rsus:
  - {name: crossing, position: [0, 0]}
reporting: {rate_hz: 1}
