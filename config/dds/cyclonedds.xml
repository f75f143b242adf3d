<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-FileCopyrightText: The Cipherlane authors -->
<!-- SPDX-License-Identifier: Apache-2.0 -->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <Discovery>
      <!-- Without multicast, as on loopback, the default allows ten processes on a host. -->
      <MaxAutoParticipantIndex>119</MaxAutoParticipantIndex>
    </Discovery>
    <Internal>
      <!-- Linux cuts this down to net.core.rmem_max. A "min" would make that an error. -->
      <SocketReceiveBufferSize max="8MiB"/>
    </Internal>
  </Domain>
</CycloneDDS>
