# Each vehicle in the demo town works out the speed at which it would meet a green light, from SUMO's
# signal phases and the queue: /cipherlane/green_windows and /cipherlane/truth/advice.
# With traffic.follow_advice, SUMO's drivers obey it. A vehicle node gives it out on advised_speed.
duration_s: 40
traffic: {source: sumo, path: ../towns/crossroads, start_s: 120}
rsus: auto
applications:
  green_light: {max_speed_mps: 13.9}
