# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# carla-ros-bridge's ego vehicle reports for itself, and CARLA's other vehicles through the fleet.
traffic:
  - {source: carla}
  - {source: topics, name: ego, stack: carla-ros-bridge, role_name: ego_vehicle}
rsus: auto
