# This bag holds vehicles' tracks: who was where, and how fast, in plaintext.
# `cipherlane report BAG --share` writes a copy without them.
rosbag2_bagfile_information:
  starting_time:
    nanoseconds_since_epoch: 946684800000000000
  duration:
    nanoseconds: 28200000000
  message_count: 307
  version: 5
  storage_identifier: sqlite3
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.db3
  files:
  - starting_time:
      nanoseconds_since_epoch: 946684800000000000
    duration:
      nanoseconds: 28200000000
    message_count: 307
    path: bag_0.db3
  topics_with_message_count:
  - topic_metadata:
      name: /cipherlane/advisories
      type: cipherlane_msgs/msg/Advisory
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/clocks
      type: cipherlane_msgs/msg/ClockReading
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 7
  - topic_metadata:
      name: /cipherlane/end
      type: cipherlane_msgs/msg/RunEnd
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 1
  - topic_metadata:
      name: /cipherlane/links
      type: cipherlane_msgs/msg/LinkEvent
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 2
  - topic_metadata:
      name: /cipherlane/metrics
      type: cipherlane_msgs/msg/RoundMetrics
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/reports
      type: cipherlane_msgs/msg/ReportsSent
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/results
      type: cipherlane_msgs/msg/ZoneResults
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/round_trip_work
      type: cipherlane_msgs/msg/RoundTripWork
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 20
  - topic_metadata:
      name: /cipherlane/round_trips
      type: cipherlane_msgs/msg/RoundTrip
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 20
  - topic_metadata:
      name: /cipherlane/rounds
      type: cipherlane_msgs/msg/RsuRound
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/run
      type: cipherlane_msgs/msg/RunInfo
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 1\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 1
  - topic_metadata:
      name: /cipherlane/status
      type: cipherlane_msgs/msg/RoleStatus
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 176
  - topic_metadata:
      name: /cipherlane/traffic_clock
      type: cipherlane_msgs/msg/TrafficClock
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 20
  - topic_metadata:
      name: /cipherlane/truth/reports
      type: cipherlane_msgs/msg/ReportsTruth
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/truth/round_trips
      type: cipherlane_msgs/msg/RoundTripTruth
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 40
  - topic_metadata:
      name: /cipherlane/truth/sums
      type: cipherlane_msgs/msg/SumTruth
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/truth/traffic
      type: cipherlane_msgs/msg/TrafficFrame
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1000\n  reliability: 1\n  durability:\
        \ 2\n  liveliness: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n\
        \  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness_lease_duration:\n\
        \    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:\
        \ false"
    message_count: 20
