# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# The topic of each record. C++ and Python both take their names from here.
# Ground truth is recorded only with `record.truth`.
RunInfo: {topic: /cipherlane/run, latched: true}
TrafficFrame: {topic: /cipherlane/truth/traffic, truth: true}
TrafficClock: {topic: /cipherlane/traffic_clock}
ReportsSent: {topic: /cipherlane/reports}
ReportsTruth: {topic: /cipherlane/truth/reports, truth: true}
RsuRound: {topic: /cipherlane/rounds}
ZoneResults: {topic: /cipherlane/results}
SumTruth: {topic: /cipherlane/truth/sums, truth: true}
RoleStatus: {topic: /cipherlane/status}
LinkEvent: {topic: /cipherlane/links}
RoundMetrics: {topic: /cipherlane/metrics}
Advisory: {topic: /cipherlane/advisories}
