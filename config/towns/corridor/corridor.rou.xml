<?xml version="1.0" encoding="UTF-8"?>
<routes>
    <vType id="car" length="4.5" speedDev="0.1"/>
    <flow id="eastbound" type="car" from="west-a" to="c-east" end="3600" probability="0.3" departLane="free" departSpeed="max"/>
    <flow id="westbound" type="car" from="east-c" to="a-west" end="3600" probability="0.3" departLane="free" departSpeed="max"/>
    <flow id="a_southbound" type="car" from="a_north-a" to="a-a_south" end="3600" probability="0.05" departSpeed="max"/>
    <flow id="a_northbound" type="car" from="a_south-a" to="a-a_north" end="3600" probability="0.05" departSpeed="max"/>
    <flow id="b_southbound" type="car" from="b_north-b" to="b-b_south" end="3600" probability="0.05" departSpeed="max"/>
    <flow id="b_northbound" type="car" from="b_south-b" to="b-b_north" end="3600" probability="0.05" departSpeed="max"/>
    <flow id="c_southbound" type="car" from="c_north-c" to="c-c_south" end="3600" probability="0.05" departSpeed="max"/>
    <flow id="c_northbound" type="car" from="c_south-c" to="c-c_north" end="3600" probability="0.05" departSpeed="max"/>
</routes>
