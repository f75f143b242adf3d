<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-FileCopyrightText: The Cipherlane authors -->
<!-- SPDX-License-Identifier: Apache-2.0 -->

<routes>
    <vType id="car" length="4.5" speedDev="0.1"/>

    <!-- Straight across the town, in both directions of all four streets. -->
    <flow id="east0" type="car" from="left0A0" to="B0right0" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="west0" type="car" from="right0B0" to="A0left0" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="east1" type="car" from="left1A1" to="B1right1" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="west1" type="car" from="right1B1" to="A1left1" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="north0" type="car" from="bottom0A0" to="A1top0" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="south0" type="car" from="top0A1" to="A0bottom0" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="north1" type="car" from="bottom1B0" to="B1top1" end="3600" probability="0.14" departSpeed="max"/>
    <flow id="south1" type="car" from="top1B1" to="B0bottom1" end="3600" probability="0.14" departSpeed="max"/>

    <!-- Turning right at the second junction. -->
    <flow id="turn0" type="car" from="left0A0" to="B0bottom1" end="3600" probability="0.04" departSpeed="max"/>
    <flow id="turn1" type="car" from="bottom1B0" to="B1right1" end="3600" probability="0.04" departSpeed="max"/>
    <flow id="turn2" type="car" from="right1B1" to="A1top0" end="3600" probability="0.04" departSpeed="max"/>
    <flow id="turn3" type="car" from="top0A1" to="A0left0" end="3600" probability="0.04" departSpeed="max"/>
</routes>
