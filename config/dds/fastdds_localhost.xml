<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-FileCopyrightText: The Cipherlane authors -->
<!-- SPDX-License-Identifier: Apache-2.0 -->
<!-- fastdds.xml, kept to loopback. ROS_LOCALHOST_ONLY=1 does not restrict a profile's transports. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <!-- The default segment, 512 kB, is less than one report of 754 packets. -->
    <transport_descriptor>
      <transport_id>cipherlane_shm</transport_id>
      <type>SHM</type>
      <segment_size>4194304</segment_size>
      <port_queue_capacity>4096</port_queue_capacity>
    </transport_descriptor>
    <!-- Linux cuts these down to net.core.wmem_max and net.core.rmem_max. -->
    <transport_descriptor>
      <transport_id>cipherlane_udp</transport_id>
      <type>UDPv4</type>
      <sendBufferSize>4194304</sendBufferSize>
      <receiveBufferSize>8388608</receiveBufferSize>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>

  <participant profile_name="cipherlane" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>cipherlane_udp</transport_id>
        <transport_id>cipherlane_shm</transport_id>
      </userTransports>
      <!-- A process that misses a first announcement would wait 3 s for the next. -->
      <builtin>
        <discovery_config>
          <leaseAnnouncement>
            <sec>0</sec>
            <nanosec>500000000</nanosec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>

  <!-- Records are acknowledged, and sent again, after a heartbeat. The default is one in 3 s. -->
  <data_writer profile_name="cipherlane_writer" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>100000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
