# Replays a CSV trace with the columns time,id,x,y,speed. To replay another:
#   ./cipherlane run trace --set traffic.path=mine.csv --set 'rsus.0.position=[120, 80]'
traffic: {source: file, path: ../traces/four_cars.csv}
rsus:
  - {name: main_street, position: [0, 0], range_m: 300}
