<?xml version="1.0" encoding="UTF-8"?>
<nodes>
    <node id="west" x="-400" y="0"/>
    <node id="east" x="1200" y="0"/>
    <node id="a" x="0" y="0" type="traffic_light"/>
    <node id="a_north" x="0" y="250"/>
    <node id="a_south" x="0" y="-250"/>
    <node id="b" x="400" y="0" type="traffic_light"/>
    <node id="b_north" x="400" y="250"/>
    <node id="b_south" x="400" y="-250"/>
    <node id="c" x="800" y="0" type="traffic_light"/>
    <node id="c_north" x="800" y="250"/>
    <node id="c_south" x="800" y="-250"/>
</nodes>
