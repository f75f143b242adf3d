# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# The topic of each record. C++ and Python both take their names from here.
#   from   the stations that write it: by their role, or `decrypts` for any that has the secret key
#   to     the stations that read it
#   with   the application or feature without which a run does not have it
#   truth  ground truth, which is recorded only with `record.truth`
RunInfo: {topic: /cipherlane/run, latched: true}
RunEnd: {topic: /cipherlane/end}
TrafficFrame: {topic: /cipherlane/truth/traffic, truth: true, to: [fleet, sender]}
TrafficFields: {topic: /cipherlane/truth/fields, truth: true, to: [fleet], with: own_fields}
EquippedFrame: {topic: /cipherlane/truth/equipped, truth: true, to: [fleet, sender], with: unequipped}
Trips: {topic: /cipherlane/trips, with: trips}
TrafficClock: {topic: /cipherlane/traffic_clock, to: [decrypts, fleet, vehicle]}
ReportsSent: {topic: /cipherlane/reports, from: [fleet, vehicle, sender]}
ReportsTruth: {topic: /cipherlane/truth/reports, truth: true, from: [fleet, vehicle, sender]}
RsuRound: {topic: /cipherlane/rounds, from: [rsu, receiver]}
ZoneResults: {topic: /cipherlane/results, from: [decrypts]}
SumTruth: {topic: /cipherlane/truth/sums, truth: true, from: [decrypts]}
NoiseTruth: {topic: /cipherlane/truth/noise, truth: true, from: [rsu, decrypts], with: privacy}
RoleStatus: {topic: /cipherlane/status, from: [tmc, rsu, fleet, vehicle, sender, receiver]}
LinkEvent: {topic: /cipherlane/links, from: [tmc, rsu, fleet, vehicle, sender, receiver]}
ClockReading: {topic: /cipherlane/clocks, from: [rsu, fleet, vehicle, sender, receiver]}
RoundMetrics: {topic: /cipherlane/metrics}
Advisory: {topic: /cipherlane/advisories, from: [vehicle]}
FieldResults: {topic: /cipherlane/fields, from: [decrypts], with: fields}
Congestion: {topic: /cipherlane/congestion, from: [decrypts], with: congestion}
Queues: {topic: /cipherlane/queues, from: [decrypts], with: queues}
Heatmap: {topic: /cipherlane/heatmap, from: [tmc], with: heatmap}
RegionResult: {topic: /cipherlane/regions, from: [tmc], with: regions}
HardBraking: {topic: /cipherlane/hard_braking, from: [decrypts], with: hard_braking}
SignalPhases: {topic: /cipherlane/signals, to: [fleet], with: signals}
GreenWindows: {topic: /cipherlane/green_windows, from: [tmc], with: green_light}
AdviceTruth: {topic: /cipherlane/truth/advice, truth: true, from: [fleet, vehicle], with: green_light}
SpeedAdvice: {topic: /cipherlane/speed_advice, to: [tmc], with: speed_advice}
AdvisedSpeeds: {topic: /cipherlane/truth/advised_speeds, truth: true, from: [fleet, vehicle], with: speed_advice}
RoundTrip: {topic: /cipherlane/round_trips, from: [sender], with: round_trip}
RoundTripWork: {topic: /cipherlane/round_trip_work, from: [receiver], with: round_trip}
RoundTripTruth: {topic: /cipherlane/truth/round_trips, truth: true, from: [sender, receiver], with: round_trip}
