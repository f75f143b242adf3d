# A steady load with no simulator: 200 vehicles that stay in range of one RSU, spread over its
# four zones, and report random speeds of 40 to 60 mph.
duration_s: 30
traffic: {source: synthetic, vehicles: 200}
rsus:
  - name: crossing
    position: [0, 0]
    range_m: 300
    zones:
      - {name: north_east, polygon: [[0, 0], [200, 0], [200, 200], [0, 200]]}
      - {name: north_west, polygon: [[0, 0], [0, 200], [-200, 200], [-200, 0]]}
      - {name: south_west, polygon: [[0, 0], [-200, 0], [-200, -200], [0, -200]]}
      - {name: south_east, polygon: [[0, 0], [0, -200], [200, -200], [200, 0]]}
reporting: {rate_hz: 10}
