rosbag2_bagfile_information:
  starting_time:
    nanoseconds_since_epoch: 1798210137618289591
  duration:
    nanoseconds: 25206378321
  message_count: 999
  version: 5
  storage_identifier: sqlite3
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.db3
  files:
  - starting_time:
      nanoseconds_since_epoch: 1798210137618289591
    duration:
      nanoseconds: 25206378321
    message_count: 999
    path: bag_0.db3
  topics_with_message_count:
  - topic_metadata:
      name: /cipherlane/run
      type: cipherlane_msgs/msg/RunInfo
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1\n  durability: 1\n \
        \ history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 1
  - topic_metadata:
      name: /cipherlane/metrics
      type: cipherlane_msgs/msg/RoundMetrics
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/truth/traffic
      type: cipherlane_msgs/msg/TrafficFrame
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 30
  - topic_metadata:
      name: /cipherlane/traffic_clock
      type: cipherlane_msgs/msg/TrafficClock
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 30
  - topic_metadata:
      name: /cipherlane/reports
      type: cipherlane_msgs/msg/ReportsSent
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/truth/reports
      type: cipherlane_msgs/msg/ReportsTruth
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/rounds
      type: cipherlane_msgs/msg/RsuRound
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/results
      type: cipherlane_msgs/msg/ZoneResults
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/truth/sums
      type: cipherlane_msgs/msg/SumTruth
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/status
      type: cipherlane_msgs/msg/RoleStatus
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 208
  - topic_metadata:
      name: /cipherlane/links
      type: cipherlane_msgs/msg/LinkEvent
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 160
  - topic_metadata:
      name: /cipherlane/advisories
      type: cipherlane_msgs/msg/Advisory
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 0
  - topic_metadata:
      name: /cipherlane/fields
      type: cipherlane_msgs/msg/FieldResults
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/congestion
      type: cipherlane_msgs/msg/Congestion
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/queues
      type: cipherlane_msgs/msg/Queues
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 60
  - topic_metadata:
      name: /cipherlane/signals
      type: cipherlane_msgs/msg/SignalPhases
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1000\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 30
