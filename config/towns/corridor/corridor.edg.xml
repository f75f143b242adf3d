<?xml version="1.0" encoding="UTF-8"?>
<edges>
    <edge id="west-a" from="west" to="a" numLanes="2" priority="2"/>
    <edge id="a-west" from="a" to="west" numLanes="2" priority="2"/>
    <edge id="a-b" from="a" to="b" numLanes="2" priority="2"/>
    <edge id="b-a" from="b" to="a" numLanes="2" priority="2"/>
    <edge id="b-c" from="b" to="c" numLanes="2" priority="2"/>
    <edge id="c-b" from="c" to="b" numLanes="2" priority="2"/>
    <edge id="c-east" from="c" to="east" numLanes="2" priority="2"/>
    <edge id="east-c" from="east" to="c" numLanes="2" priority="2"/>
    <edge id="a-a_north" from="a" to="a_north" priority="1"/>
    <edge id="a_north-a" from="a_north" to="a" priority="1"/>
    <edge id="a-a_south" from="a" to="a_south" priority="1"/>
    <edge id="a_south-a" from="a_south" to="a" priority="1"/>
    <edge id="b-b_north" from="b" to="b_north" priority="1"/>
    <edge id="b_north-b" from="b_north" to="b" priority="1"/>
    <edge id="b-b_south" from="b" to="b_south" priority="1"/>
    <edge id="b_south-b" from="b_south" to="b" priority="1"/>
    <edge id="c-c_north" from="c" to="c_north" priority="1"/>
    <edge id="c_north-c" from="c_north" to="c" priority="1"/>
    <edge id="c-c_south" from="c" to="c_south" priority="1"/>
    <edge id="c_south-c" from="c_south" to="c" priority="1"/>
</edges>
