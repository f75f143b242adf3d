<?xml version="1.0" encoding="UTF-8"?>

<!-- generated on 2026-12-31T06:40:28.069583+00:00 by Eclipse SUMO netconvert 1.28.0
<netconvertConfiguration xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/netconvertConfiguration.xsd">

    <input>
        <node-files value="corridor.nod.xml"/>
        <edge-files value="corridor.edg.xml"/>
    </input>

    <output>
        <output-file value="corridor.net.xml"/>
    </output>

    <processing>
        <offset.disable-normalization value="true"/>
    </processing>

    <building_defaults>
        <default.speed value="13.89"/>
    </building_defaults>

    <tls_building>
        <tls.cycle.time value="60"/>
        <tls.left-green.time value="0"/>
    </tls_building>

    <junctions>
        <no-turnarounds value="true"/>
    </junctions>

</netconvertConfiguration>
-->

<net version="1.20" junctionCornerDetail="5" limitTurnSpeed="5.50" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/net_file.xsd">

    <location netOffset="0.00,0.00" convBoundary="-400.00,-250.00,1200.00,250.00" origBoundary="-400.00,-250.00,1200.00,250.00" projParameter="!"/>

    <edge id=":a_0" function="internal">
        <lane id=":a_0_0" index="0" speed="6.51" length="9.03" shape="-1.60,10.40 -1.95,7.95 -3.00,6.20 -4.75,5.15 -7.20,4.80"/>
    </edge>
    <edge id=":a_1" function="internal">
        <lane id=":a_1_0" index="0" speed="13.89" length="20.80" shape="-1.60,10.40 -1.60,-10.40"/>
    </edge>
    <edge id=":a_2" function="internal">
        <lane id=":a_2_0" index="0" speed="8.67" length="5.56" shape="-1.60,10.40 -1.05,5.15 -0.94,4.89"/>
    </edge>
    <edge id=":a_14" function="internal">
        <lane id=":a_14_0" index="0" speed="8.67" length="11.29" shape="-0.94,4.89 0.60,1.40 3.35,-0.85 7.20,-1.60"/>
    </edge>
    <edge id=":a_3" function="internal">
        <lane id=":a_3_0" index="0" speed="6.51" length="9.03" shape="7.20,4.80 4.75,5.15 3.00,6.20 1.95,7.95 1.60,10.40"/>
    </edge>
    <edge id=":a_4" function="internal">
        <lane id=":a_4_0" index="0" speed="13.89" length="14.40" shape="7.20,4.80 -7.20,4.80"/>
        <lane id=":a_4_1" index="1" speed="13.89" length="14.40" shape="7.20,1.60 -7.20,1.60"/>
    </edge>
    <edge id=":a_6" function="internal">
        <lane id=":a_6_0" index="0" speed="8.67" length="3.71" shape="7.20,1.60 3.56,0.89"/>
    </edge>
    <edge id=":a_15" function="internal">
        <lane id=":a_15_0" index="0" speed="8.67" length="13.14" shape="3.56,0.89 3.35,0.85 0.60,-1.40 -1.05,-5.15 -1.60,-10.40"/>
    </edge>
    <edge id=":a_7" function="internal">
        <lane id=":a_7_0" index="0" speed="6.51" length="9.03" shape="1.60,-10.40 1.95,-7.95 3.00,-6.20 4.75,-5.15 7.20,-4.80"/>
    </edge>
    <edge id=":a_8" function="internal">
        <lane id=":a_8_0" index="0" speed="13.89" length="20.80" shape="1.60,-10.40 1.60,10.40"/>
    </edge>
    <edge id=":a_9" function="internal">
        <lane id=":a_9_0" index="0" speed="8.67" length="5.56" shape="1.60,-10.40 1.05,-5.15 0.94,-4.89"/>
    </edge>
    <edge id=":a_16" function="internal">
        <lane id=":a_16_0" index="0" speed="8.67" length="11.29" shape="0.94,-4.89 -0.60,-1.40 -3.35,0.85 -7.20,1.60"/>
    </edge>
    <edge id=":a_10" function="internal">
        <lane id=":a_10_0" index="0" speed="6.51" length="9.03" shape="-7.20,-4.80 -4.75,-5.15 -3.00,-6.20 -1.95,-7.95 -1.60,-10.40"/>
    </edge>
    <edge id=":a_11" function="internal">
        <lane id=":a_11_0" index="0" speed="13.89" length="14.40" shape="-7.20,-4.80 7.20,-4.80"/>
        <lane id=":a_11_1" index="1" speed="13.89" length="14.40" shape="-7.20,-1.60 7.20,-1.60"/>
    </edge>
    <edge id=":a_13" function="internal">
        <lane id=":a_13_0" index="0" speed="8.67" length="3.71" shape="-7.20,-1.60 -3.56,-0.89"/>
    </edge>
    <edge id=":a_17" function="internal">
        <lane id=":a_17_0" index="0" speed="8.67" length="13.14" shape="-3.56,-0.89 -3.35,-0.85 -0.60,1.40 1.05,5.15 1.60,10.40"/>
    </edge>
    <edge id=":b_0" function="internal">
        <lane id=":b_0_0" index="0" speed="6.51" length="9.03" shape="398.40,10.40 398.05,7.95 397.00,6.20 395.25,5.15 392.80,4.80"/>
    </edge>
    <edge id=":b_1" function="internal">
        <lane id=":b_1_0" index="0" speed="13.89" length="20.80" shape="398.40,10.40 398.40,-10.40"/>
    </edge>
    <edge id=":b_2" function="internal">
        <lane id=":b_2_0" index="0" speed="8.67" length="5.56" shape="398.40,10.40 398.95,5.15 399.06,4.89"/>
    </edge>
    <edge id=":b_14" function="internal">
        <lane id=":b_14_0" index="0" speed="8.67" length="11.29" shape="399.06,4.89 400.60,1.40 403.35,-0.85 407.20,-1.60"/>
    </edge>
    <edge id=":b_3" function="internal">
        <lane id=":b_3_0" index="0" speed="6.51" length="9.03" shape="407.20,4.80 404.75,5.15 403.00,6.20 401.95,7.95 401.60,10.40"/>
    </edge>
    <edge id=":b_4" function="internal">
        <lane id=":b_4_0" index="0" speed="13.89" length="14.40" shape="407.20,4.80 392.80,4.80"/>
        <lane id=":b_4_1" index="1" speed="13.89" length="14.40" shape="407.20,1.60 392.80,1.60"/>
    </edge>
    <edge id=":b_6" function="internal">
        <lane id=":b_6_0" index="0" speed="8.67" length="3.71" shape="407.20,1.60 403.56,0.89"/>
    </edge>
    <edge id=":b_15" function="internal">
        <lane id=":b_15_0" index="0" speed="8.67" length="13.14" shape="403.56,0.89 403.35,0.85 400.60,-1.40 398.95,-5.15 398.40,-10.40"/>
    </edge>
    <edge id=":b_7" function="internal">
        <lane id=":b_7_0" index="0" speed="6.51" length="9.03" shape="401.60,-10.40 401.95,-7.95 403.00,-6.20 404.75,-5.15 407.20,-4.80"/>
    </edge>
    <edge id=":b_8" function="internal">
        <lane id=":b_8_0" index="0" speed="13.89" length="20.80" shape="401.60,-10.40 401.60,10.40"/>
    </edge>
    <edge id=":b_9" function="internal">
        <lane id=":b_9_0" index="0" speed="8.67" length="5.56" shape="401.60,-10.40 401.05,-5.15 400.94,-4.89"/>
    </edge>
    <edge id=":b_16" function="internal">
        <lane id=":b_16_0" index="0" speed="8.67" length="11.29" shape="400.94,-4.89 399.40,-1.40 396.65,0.85 392.80,1.60"/>
    </edge>
    <edge id=":b_10" function="internal">
        <lane id=":b_10_0" index="0" speed="6.51" length="9.03" shape="392.80,-4.80 395.25,-5.15 397.00,-6.20 398.05,-7.95 398.40,-10.40"/>
    </edge>
    <edge id=":b_11" function="internal">
        <lane id=":b_11_0" index="0" speed="13.89" length="14.40" shape="392.80,-4.80 407.20,-4.80"/>
        <lane id=":b_11_1" index="1" speed="13.89" length="14.40" shape="392.80,-1.60 407.20,-1.60"/>
    </edge>
    <edge id=":b_13" function="internal">
        <lane id=":b_13_0" index="0" speed="8.67" length="3.71" shape="392.80,-1.60 396.44,-0.89"/>
    </edge>
    <edge id=":b_17" function="internal">
        <lane id=":b_17_0" index="0" speed="8.67" length="13.14" shape="396.44,-0.89 396.65,-0.85 399.40,1.40 401.05,5.15 401.60,10.40"/>
    </edge>
    <edge id=":c_0" function="internal">
        <lane id=":c_0_0" index="0" speed="6.51" length="9.03" shape="798.40,10.40 798.05,7.95 797.00,6.20 795.25,5.15 792.80,4.80"/>
    </edge>
    <edge id=":c_1" function="internal">
        <lane id=":c_1_0" index="0" speed="13.89" length="20.80" shape="798.40,10.40 798.40,-10.40"/>
    </edge>
    <edge id=":c_2" function="internal">
        <lane id=":c_2_0" index="0" speed="8.67" length="5.56" shape="798.40,10.40 798.95,5.15 799.06,4.89"/>
    </edge>
    <edge id=":c_14" function="internal">
        <lane id=":c_14_0" index="0" speed="8.67" length="11.29" shape="799.06,4.89 800.60,1.40 803.35,-0.85 807.20,-1.60"/>
    </edge>
    <edge id=":c_3" function="internal">
        <lane id=":c_3_0" index="0" speed="6.51" length="9.03" shape="807.20,4.80 804.75,5.15 803.00,6.20 801.95,7.95 801.60,10.40"/>
    </edge>
    <edge id=":c_4" function="internal">
        <lane id=":c_4_0" index="0" speed="13.89" length="14.40" shape="807.20,4.80 792.80,4.80"/>
        <lane id=":c_4_1" index="1" speed="13.89" length="14.40" shape="807.20,1.60 792.80,1.60"/>
    </edge>
    <edge id=":c_6" function="internal">
        <lane id=":c_6_0" index="0" speed="8.67" length="3.71" shape="807.20,1.60 803.56,0.89"/>
    </edge>
    <edge id=":c_15" function="internal">
        <lane id=":c_15_0" index="0" speed="8.67" length="13.14" shape="803.56,0.89 803.35,0.85 800.60,-1.40 798.95,-5.15 798.40,-10.40"/>
    </edge>
    <edge id=":c_7" function="internal">
        <lane id=":c_7_0" index="0" speed="6.51" length="9.03" shape="801.60,-10.40 801.95,-7.95 803.00,-6.20 804.75,-5.15 807.20,-4.80"/>
    </edge>
    <edge id=":c_8" function="internal">
        <lane id=":c_8_0" index="0" speed="13.89" length="20.80" shape="801.60,-10.40 801.60,10.40"/>
    </edge>
    <edge id=":c_9" function="internal">
        <lane id=":c_9_0" index="0" speed="8.67" length="5.56" shape="801.60,-10.40 801.05,-5.15 800.94,-4.89"/>
    </edge>
    <edge id=":c_16" function="internal">
        <lane id=":c_16_0" index="0" speed="8.67" length="11.29" shape="800.94,-4.89 799.40,-1.40 796.65,0.85 792.80,1.60"/>
    </edge>
    <edge id=":c_10" function="internal">
        <lane id=":c_10_0" index="0" speed="6.51" length="9.03" shape="792.80,-4.80 795.25,-5.15 797.00,-6.20 798.05,-7.95 798.40,-10.40"/>
    </edge>
    <edge id=":c_11" function="internal">
        <lane id=":c_11_0" index="0" speed="13.89" length="14.40" shape="792.80,-4.80 807.20,-4.80"/>
        <lane id=":c_11_1" index="1" speed="13.89" length="14.40" shape="792.80,-1.60 807.20,-1.60"/>
    </edge>
    <edge id=":c_13" function="internal">
        <lane id=":c_13_0" index="0" speed="8.67" length="3.71" shape="792.80,-1.60 796.44,-0.89"/>
    </edge>
    <edge id=":c_17" function="internal">
        <lane id=":c_17_0" index="0" speed="8.67" length="13.14" shape="796.44,-0.89 796.65,-0.85 799.40,1.40 801.05,5.15 801.60,10.40"/>
    </edge>

    <edge id="a-a_north" from="a" to="a_north" priority="1">
        <lane id="a-a_north_0" index="0" speed="13.89" length="239.60" shape="1.60,10.40 1.60,250.00"/>
    </edge>
    <edge id="a-a_south" from="a" to="a_south" priority="1">
        <lane id="a-a_south_0" index="0" speed="13.89" length="239.60" shape="-1.60,-10.40 -1.60,-250.00"/>
    </edge>
    <edge id="a-b" from="a" to="b" priority="2">
        <lane id="a-b_0" index="0" speed="13.89" length="385.60" shape="7.20,-4.80 392.80,-4.80"/>
        <lane id="a-b_1" index="1" speed="13.89" length="385.60" shape="7.20,-1.60 392.80,-1.60"/>
    </edge>
    <edge id="a-west" from="a" to="west" priority="2">
        <lane id="a-west_0" index="0" speed="13.89" length="392.80" shape="-7.20,4.80 -400.00,4.80"/>
        <lane id="a-west_1" index="1" speed="13.89" length="392.80" shape="-7.20,1.60 -400.00,1.60"/>
    </edge>
    <edge id="a_north-a" from="a_north" to="a" priority="1">
        <lane id="a_north-a_0" index="0" speed="13.89" length="239.60" shape="-1.60,250.00 -1.60,10.40"/>
    </edge>
    <edge id="a_south-a" from="a_south" to="a" priority="1">
        <lane id="a_south-a_0" index="0" speed="13.89" length="239.60" shape="1.60,-250.00 1.60,-10.40"/>
    </edge>
    <edge id="b-a" from="b" to="a" priority="2">
        <lane id="b-a_0" index="0" speed="13.89" length="385.60" shape="392.80,4.80 7.20,4.80"/>
        <lane id="b-a_1" index="1" speed="13.89" length="385.60" shape="392.80,1.60 7.20,1.60"/>
    </edge>
    <edge id="b-b_north" from="b" to="b_north" priority="1">
        <lane id="b-b_north_0" index="0" speed="13.89" length="239.60" shape="401.60,10.40 401.60,250.00"/>
    </edge>
    <edge id="b-b_south" from="b" to="b_south" priority="1">
        <lane id="b-b_south_0" index="0" speed="13.89" length="239.60" shape="398.40,-10.40 398.40,-250.00"/>
    </edge>
    <edge id="b-c" from="b" to="c" priority="2">
        <lane id="b-c_0" index="0" speed="13.89" length="385.60" shape="407.20,-4.80 792.80,-4.80"/>
        <lane id="b-c_1" index="1" speed="13.89" length="385.60" shape="407.20,-1.60 792.80,-1.60"/>
    </edge>
    <edge id="b_north-b" from="b_north" to="b" priority="1">
        <lane id="b_north-b_0" index="0" speed="13.89" length="239.60" shape="398.40,250.00 398.40,10.40"/>
    </edge>
    <edge id="b_south-b" from="b_south" to="b" priority="1">
        <lane id="b_south-b_0" index="0" speed="13.89" length="239.60" shape="401.60,-250.00 401.60,-10.40"/>
    </edge>
    <edge id="c-b" from="c" to="b" priority="2">
        <lane id="c-b_0" index="0" speed="13.89" length="385.60" shape="792.80,4.80 407.20,4.80"/>
        <lane id="c-b_1" index="1" speed="13.89" length="385.60" shape="792.80,1.60 407.20,1.60"/>
    </edge>
    <edge id="c-c_north" from="c" to="c_north" priority="1">
        <lane id="c-c_north_0" index="0" speed="13.89" length="239.60" shape="801.60,10.40 801.60,250.00"/>
    </edge>
    <edge id="c-c_south" from="c" to="c_south" priority="1">
        <lane id="c-c_south_0" index="0" speed="13.89" length="239.60" shape="798.40,-10.40 798.40,-250.00"/>
    </edge>
    <edge id="c-east" from="c" to="east" priority="2">
        <lane id="c-east_0" index="0" speed="13.89" length="392.80" shape="807.20,-4.80 1200.00,-4.80"/>
        <lane id="c-east_1" index="1" speed="13.89" length="392.80" shape="807.20,-1.60 1200.00,-1.60"/>
    </edge>
    <edge id="c_north-c" from="c_north" to="c" priority="1">
        <lane id="c_north-c_0" index="0" speed="13.89" length="239.60" shape="798.40,250.00 798.40,10.40"/>
    </edge>
    <edge id="c_south-c" from="c_south" to="c" priority="1">
        <lane id="c_south-c_0" index="0" speed="13.89" length="239.60" shape="801.60,-250.00 801.60,-10.40"/>
    </edge>
    <edge id="east-c" from="east" to="c" priority="2">
        <lane id="east-c_0" index="0" speed="13.89" length="392.80" shape="1200.00,4.80 807.20,4.80"/>
        <lane id="east-c_1" index="1" speed="13.89" length="392.80" shape="1200.00,1.60 807.20,1.60"/>
    </edge>
    <edge id="west-a" from="west" to="a" priority="2">
        <lane id="west-a_0" index="0" speed="13.89" length="392.80" shape="-400.00,-4.80 -7.20,-4.80"/>
        <lane id="west-a_1" index="1" speed="13.89" length="392.80" shape="-400.00,-1.60 -7.20,-1.60"/>
    </edge>

    <tlLogic id="a" type="static" programID="0" offset="0">
        <phase duration="27" state="rrrGGGgrrrGGGg"/>
        <phase duration="3"  state="rrryyyyrrryyyy"/>
        <phase duration="27" state="GGgrrrrGGgrrrr"/>
        <phase duration="3"  state="yyyrrrryyyrrrr"/>
    </tlLogic>
    <tlLogic id="b" type="static" programID="0" offset="0">
        <phase duration="27" state="rrrGGGgrrrGGGg"/>
        <phase duration="3"  state="rrryyyyrrryyyy"/>
        <phase duration="27" state="GGgrrrrGGgrrrr"/>
        <phase duration="3"  state="yyyrrrryyyrrrr"/>
    </tlLogic>
    <tlLogic id="c" type="static" programID="0" offset="0">
        <phase duration="27" state="rrrGGGgrrrGGGg"/>
        <phase duration="3"  state="rrryyyyrrryyyy"/>
        <phase duration="27" state="GGgrrrrGGgrrrr"/>
        <phase duration="3"  state="yyyrrrryyyrrrr"/>
    </tlLogic>

    <junction id="a" type="traffic_light" x="0.00" y="0.00" incLanes="a_north-a_0 b-a_0 b-a_1 a_south-a_0 west-a_0 west-a_1" intLanes=":a_0_0 :a_1_0 :a_14_0 :a_3_0 :a_4_0 :a_4_1 :a_15_0 :a_7_0 :a_8_0 :a_16_0 :a_10_0 :a_11_0 :a_11_1 :a_17_0" shape="-3.20,10.40 3.20,10.40 3.64,8.18 4.20,7.40 4.98,6.84 5.98,6.51 7.20,6.40 7.20,-6.40 4.98,-6.84 4.20,-7.40 3.64,-8.18 3.31,-9.18 3.20,-10.40 -3.20,-10.40 -3.64,-8.18 -4.20,-7.40 -4.98,-6.84 -5.98,-6.51 -7.20,-6.40 -7.20,6.40 -4.98,6.84 -4.20,7.40 -3.64,8.18 -3.31,9.18">
        <request index="0"  response="00000000110000" foes="00000000110000" cont="0"/>
        <request index="1"  response="11110001110000" foes="11111001110000" cont="0"/>
        <request index="2"  response="11100101110000" foes="11100101110000" cont="1"/>
        <request index="3"  response="00000000000000" foes="10000100000000" cont="0"/>
        <request index="4"  response="00000000000100" foes="10001100000111" cont="0"/>
        <request index="5"  response="00001000000100" foes="10001100000111" cont="0"/>
        <request index="6"  response="01111000000100" foes="01111100000110" cont="1"/>
        <request index="7"  response="01100000000000" foes="01100000000000" cont="0"/>
        <request index="8"  response="11100001111000" foes="11100001111100" cont="0"/>
        <request index="9"  response="11100001110010" foes="11100001110010" cont="1"/>
        <request index="10" response="00000000000000" foes="00000001000010" cont="0"/>
        <request index="11" response="00001000000000" foes="00001111000110" cont="0"/>
        <request index="12" response="00001000000100" foes="00001111000110" cont="0"/>
        <request index="13" response="00001000111100" foes="00001100111110" cont="1"/>
    </junction>
    <junction id="a_north" type="dead_end" x="0.00" y="250.00" incLanes="a-a_north_0" intLanes="" shape="0.00,250.00 3.20,250.00 0.00,250.00"/>
    <junction id="a_south" type="dead_end" x="0.00" y="-250.00" incLanes="a-a_south_0" intLanes="" shape="0.00,-250.00 -3.20,-250.00 0.00,-250.00"/>
    <junction id="b" type="traffic_light" x="400.00" y="0.00" incLanes="b_north-b_0 c-b_0 c-b_1 b_south-b_0 a-b_0 a-b_1" intLanes=":b_0_0 :b_1_0 :b_14_0 :b_3_0 :b_4_0 :b_4_1 :b_15_0 :b_7_0 :b_8_0 :b_16_0 :b_10_0 :b_11_0 :b_11_1 :b_17_0" shape="396.80,10.40 403.20,10.40 403.64,8.18 404.20,7.40 404.98,6.84 405.98,6.51 407.20,6.40 407.20,-6.40 404.98,-6.84 404.20,-7.40 403.64,-8.18 403.31,-9.18 403.20,-10.40 396.80,-10.40 396.36,-8.18 395.80,-7.40 395.02,-6.84 394.02,-6.51 392.80,-6.40 392.80,6.40 395.02,6.84 395.80,7.40 396.36,8.18 396.69,9.18">
        <request index="0"  response="00000000110000" foes="00000000110000" cont="0"/>
        <request index="1"  response="11110001110000" foes="11111001110000" cont="0"/>
        <request index="2"  response="11100101110000" foes="11100101110000" cont="1"/>
        <request index="3"  response="00000000000000" foes="10000100000000" cont="0"/>
        <request index="4"  response="00000000000100" foes="10001100000111" cont="0"/>
        <request index="5"  response="00001000000100" foes="10001100000111" cont="0"/>
        <request index="6"  response="01111000000100" foes="01111100000110" cont="1"/>
        <request index="7"  response="01100000000000" foes="01100000000000" cont="0"/>
        <request index="8"  response="11100001111000" foes="11100001111100" cont="0"/>
        <request index="9"  response="11100001110010" foes="11100001110010" cont="1"/>
        <request index="10" response="00000000000000" foes="00000001000010" cont="0"/>
        <request index="11" response="00001000000000" foes="00001111000110" cont="0"/>
        <request index="12" response="00001000000100" foes="00001111000110" cont="0"/>
        <request index="13" response="00001000111100" foes="00001100111110" cont="1"/>
    </junction>
    <junction id="b_north" type="dead_end" x="400.00" y="250.00" incLanes="b-b_north_0" intLanes="" shape="400.00,250.00 403.20,250.00 400.00,250.00"/>
    <junction id="b_south" type="dead_end" x="400.00" y="-250.00" incLanes="b-b_south_0" intLanes="" shape="400.00,-250.00 396.80,-250.00 400.00,-250.00"/>
    <junction id="c" type="traffic_light" x="800.00" y="0.00" incLanes="c_north-c_0 east-c_0 east-c_1 c_south-c_0 b-c_0 b-c_1" intLanes=":c_0_0 :c_1_0 :c_14_0 :c_3_0 :c_4_0 :c_4_1 :c_15_0 :c_7_0 :c_8_0 :c_16_0 :c_10_0 :c_11_0 :c_11_1 :c_17_0" shape="796.80,10.40 803.20,10.40 803.64,8.18 804.20,7.40 804.98,6.84 805.98,6.51 807.20,6.40 807.20,-6.40 804.98,-6.84 804.20,-7.40 803.64,-8.18 803.31,-9.18 803.20,-10.40 796.80,-10.40 796.36,-8.18 795.80,-7.40 795.02,-6.84 794.02,-6.51 792.80,-6.40 792.80,6.40 795.02,6.84 795.80,7.40 796.36,8.18 796.69,9.18">
        <request index="0"  response="00000000110000" foes="00000000110000" cont="0"/>
        <request index="1"  response="11110001110000" foes="11111001110000" cont="0"/>
        <request index="2"  response="11100101110000" foes="11100101110000" cont="1"/>
        <request index="3"  response="00000000000000" foes="10000100000000" cont="0"/>
        <request index="4"  response="00000000000100" foes="10001100000111" cont="0"/>
        <request index="5"  response="00001000000100" foes="10001100000111" cont="0"/>
        <request index="6"  response="01111000000100" foes="01111100000110" cont="1"/>
        <request index="7"  response="01100000000000" foes="01100000000000" cont="0"/>
        <request index="8"  response="11100001111000" foes="11100001111100" cont="0"/>
        <request index="9"  response="11100001110010" foes="11100001110010" cont="1"/>
        <request index="10" response="00000000000000" foes="00000001000010" cont="0"/>
        <request index="11" response="00001000000000" foes="00001111000110" cont="0"/>
        <request index="12" response="00001000000100" foes="00001111000110" cont="0"/>
        <request index="13" response="00001000111100" foes="00001100111110" cont="1"/>
    </junction>
    <junction id="c_north" type="dead_end" x="800.00" y="250.00" incLanes="c-c_north_0" intLanes="" shape="800.00,250.00 803.20,250.00 800.00,250.00"/>
    <junction id="c_south" type="dead_end" x="800.00" y="-250.00" incLanes="c-c_south_0" intLanes="" shape="800.00,-250.00 796.80,-250.00 800.00,-250.00"/>
    <junction id="east" type="dead_end" x="1200.00" y="0.00" incLanes="c-east_0 c-east_1" intLanes="" shape="1200.00,0.00 1200.00,-6.40 1200.00,0.00"/>
    <junction id="west" type="dead_end" x="-400.00" y="0.00" incLanes="a-west_0 a-west_1" intLanes="" shape="-400.00,0.00 -400.00,6.40 -400.00,0.00"/>

    <junction id=":a_14_0" type="internal" x="-0.94" y="4.89" incLanes=":a_2_0 a_south-a_0" intLanes=":a_4_0 :a_4_1 :a_6_0 :a_7_0 :a_8_0 :a_11_0 :a_11_1 :a_13_0"/>
    <junction id=":a_15_0" type="internal" x="3.56" y="0.89" incLanes=":a_6_0 west-a_0 west-a_1" intLanes=":a_1_0 :a_2_0 :a_8_0 :a_9_0 :a_10_0 :a_11_0 :a_11_1"/>
    <junction id=":a_16_0" type="internal" x="0.94" y="-4.89" incLanes=":a_9_0 a_north-a_0" intLanes=":a_0_0 :a_1_0 :a_4_0 :a_4_1 :a_6_0 :a_11_0 :a_11_1 :a_13_0"/>
    <junction id=":a_17_0" type="internal" x="-3.56" y="-0.89" incLanes=":a_13_0 b-a_0 b-a_1" intLanes=":a_1_0 :a_2_0 :a_3_0 :a_4_0 :a_4_1 :a_8_0 :a_9_0"/>
    <junction id=":b_14_0" type="internal" x="399.06" y="4.89" incLanes=":b_2_0 b_south-b_0" intLanes=":b_4_0 :b_4_1 :b_6_0 :b_7_0 :b_8_0 :b_11_0 :b_11_1 :b_13_0"/>
    <junction id=":b_15_0" type="internal" x="403.56" y="0.89" incLanes=":b_6_0 a-b_0 a-b_1" intLanes=":b_1_0 :b_2_0 :b_8_0 :b_9_0 :b_10_0 :b_11_0 :b_11_1"/>
    <junction id=":b_16_0" type="internal" x="400.94" y="-4.89" incLanes=":b_9_0 b_north-b_0" intLanes=":b_0_0 :b_1_0 :b_4_0 :b_4_1 :b_6_0 :b_11_0 :b_11_1 :b_13_0"/>
    <junction id=":b_17_0" type="internal" x="396.44" y="-0.89" incLanes=":b_13_0 c-b_0 c-b_1" intLanes=":b_1_0 :b_2_0 :b_3_0 :b_4_0 :b_4_1 :b_8_0 :b_9_0"/>
    <junction id=":c_14_0" type="internal" x="799.06" y="4.89" incLanes=":c_2_0 c_south-c_0" intLanes=":c_4_0 :c_4_1 :c_6_0 :c_7_0 :c_8_0 :c_11_0 :c_11_1 :c_13_0"/>
    <junction id=":c_15_0" type="internal" x="803.56" y="0.89" incLanes=":c_6_0 b-c_0 b-c_1" intLanes=":c_1_0 :c_2_0 :c_8_0 :c_9_0 :c_10_0 :c_11_0 :c_11_1"/>
    <junction id=":c_16_0" type="internal" x="800.94" y="-4.89" incLanes=":c_9_0 c_north-c_0" intLanes=":c_0_0 :c_1_0 :c_4_0 :c_4_1 :c_6_0 :c_11_0 :c_11_1 :c_13_0"/>
    <junction id=":c_17_0" type="internal" x="796.44" y="-0.89" incLanes=":c_13_0 east-c_0 east-c_1" intLanes=":c_1_0 :c_2_0 :c_3_0 :c_4_0 :c_4_1 :c_8_0 :c_9_0"/>

    <connection from="a-b" to="b-b_south" fromLane="0" toLane="0" via=":b_10_0" tl="b" linkIndex="10" dir="r" state="O"/>
    <connection from="a-b" to="b-c" fromLane="0" toLane="0" via=":b_11_0" tl="b" linkIndex="11" dir="s" state="O"/>
    <connection from="a-b" to="b-c" fromLane="1" toLane="1" via=":b_11_1" tl="b" linkIndex="12" dir="s" state="O"/>
    <connection from="a-b" to="b-b_north" fromLane="1" toLane="0" via=":b_13_0" tl="b" linkIndex="13" dir="l" state="o"/>
    <connection from="a_north-a" to="a-west" fromLane="0" toLane="0" via=":a_0_0" tl="a" linkIndex="0" dir="r" state="o"/>
    <connection from="a_north-a" to="a-a_south" fromLane="0" toLane="0" via=":a_1_0" tl="a" linkIndex="1" dir="s" state="o"/>
    <connection from="a_north-a" to="a-b" fromLane="0" toLane="1" via=":a_2_0" tl="a" linkIndex="2" dir="l" state="o"/>
    <connection from="a_south-a" to="a-b" fromLane="0" toLane="0" via=":a_7_0" tl="a" linkIndex="7" dir="r" state="o"/>
    <connection from="a_south-a" to="a-a_north" fromLane="0" toLane="0" via=":a_8_0" tl="a" linkIndex="8" dir="s" state="o"/>
    <connection from="a_south-a" to="a-west" fromLane="0" toLane="1" via=":a_9_0" tl="a" linkIndex="9" dir="l" state="o"/>
    <connection from="b-a" to="a-a_north" fromLane="0" toLane="0" via=":a_3_0" tl="a" linkIndex="3" dir="r" state="O"/>
    <connection from="b-a" to="a-west" fromLane="0" toLane="0" via=":a_4_0" tl="a" linkIndex="4" dir="s" state="O"/>
    <connection from="b-a" to="a-west" fromLane="1" toLane="1" via=":a_4_1" tl="a" linkIndex="5" dir="s" state="O"/>
    <connection from="b-a" to="a-a_south" fromLane="1" toLane="0" via=":a_6_0" tl="a" linkIndex="6" dir="l" state="o"/>
    <connection from="b-c" to="c-c_south" fromLane="0" toLane="0" via=":c_10_0" tl="c" linkIndex="10" dir="r" state="O"/>
    <connection from="b-c" to="c-east" fromLane="0" toLane="0" via=":c_11_0" tl="c" linkIndex="11" dir="s" state="O"/>
    <connection from="b-c" to="c-east" fromLane="1" toLane="1" via=":c_11_1" tl="c" linkIndex="12" dir="s" state="O"/>
    <connection from="b-c" to="c-c_north" fromLane="1" toLane="0" via=":c_13_0" tl="c" linkIndex="13" dir="l" state="o"/>
    <connection from="b_north-b" to="b-a" fromLane="0" toLane="0" via=":b_0_0" tl="b" linkIndex="0" dir="r" state="o"/>
    <connection from="b_north-b" to="b-b_south" fromLane="0" toLane="0" via=":b_1_0" tl="b" linkIndex="1" dir="s" state="o"/>
    <connection from="b_north-b" to="b-c" fromLane="0" toLane="1" via=":b_2_0" tl="b" linkIndex="2" dir="l" state="o"/>
    <connection from="b_south-b" to="b-c" fromLane="0" toLane="0" via=":b_7_0" tl="b" linkIndex="7" dir="r" state="o"/>
    <connection from="b_south-b" to="b-b_north" fromLane="0" toLane="0" via=":b_8_0" tl="b" linkIndex="8" dir="s" state="o"/>
    <connection from="b_south-b" to="b-a" fromLane="0" toLane="1" via=":b_9_0" tl="b" linkIndex="9" dir="l" state="o"/>
    <connection from="c-b" to="b-b_north" fromLane="0" toLane="0" via=":b_3_0" tl="b" linkIndex="3" dir="r" state="O"/>
    <connection from="c-b" to="b-a" fromLane="0" toLane="0" via=":b_4_0" tl="b" linkIndex="4" dir="s" state="O"/>
    <connection from="c-b" to="b-a" fromLane="1" toLane="1" via=":b_4_1" tl="b" linkIndex="5" dir="s" state="O"/>
    <connection from="c-b" to="b-b_south" fromLane="1" toLane="0" via=":b_6_0" tl="b" linkIndex="6" dir="l" state="o"/>
    <connection from="c_north-c" to="c-b" fromLane="0" toLane="0" via=":c_0_0" tl="c" linkIndex="0" dir="r" state="o"/>
    <connection from="c_north-c" to="c-c_south" fromLane="0" toLane="0" via=":c_1_0" tl="c" linkIndex="1" dir="s" state="o"/>
    <connection from="c_north-c" to="c-east" fromLane="0" toLane="1" via=":c_2_0" tl="c" linkIndex="2" dir="l" state="o"/>
    <connection from="c_south-c" to="c-east" fromLane="0" toLane="0" via=":c_7_0" tl="c" linkIndex="7" dir="r" state="o"/>
    <connection from="c_south-c" to="c-c_north" fromLane="0" toLane="0" via=":c_8_0" tl="c" linkIndex="8" dir="s" state="o"/>
    <connection from="c_south-c" to="c-b" fromLane="0" toLane="1" via=":c_9_0" tl="c" linkIndex="9" dir="l" state="o"/>
    <connection from="east-c" to="c-c_north" fromLane="0" toLane="0" via=":c_3_0" tl="c" linkIndex="3" dir="r" state="O"/>
    <connection from="east-c" to="c-b" fromLane="0" toLane="0" via=":c_4_0" tl="c" linkIndex="4" dir="s" state="O"/>
    <connection from="east-c" to="c-b" fromLane="1" toLane="1" via=":c_4_1" tl="c" linkIndex="5" dir="s" state="O"/>
    <connection from="east-c" to="c-c_south" fromLane="1" toLane="0" via=":c_6_0" tl="c" linkIndex="6" dir="l" state="o"/>
    <connection from="west-a" to="a-a_south" fromLane="0" toLane="0" via=":a_10_0" tl="a" linkIndex="10" dir="r" state="O"/>
    <connection from="west-a" to="a-b" fromLane="0" toLane="0" via=":a_11_0" tl="a" linkIndex="11" dir="s" state="O"/>
    <connection from="west-a" to="a-b" fromLane="1" toLane="1" via=":a_11_1" tl="a" linkIndex="12" dir="s" state="O"/>
    <connection from="west-a" to="a-a_north" fromLane="1" toLane="0" via=":a_13_0" tl="a" linkIndex="13" dir="l" state="o"/>

    <connection from=":a_0" to="a-west" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":a_1" to="a-a_south" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":a_2" to="a-b" fromLane="0" toLane="1" via=":a_14_0" dir="l" state="m"/>
    <connection from=":a_14" to="a-b" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":a_3" to="a-a_north" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":a_4" to="a-west" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":a_4" to="a-west" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":a_6" to="a-a_south" fromLane="0" toLane="0" via=":a_15_0" dir="l" state="m"/>
    <connection from=":a_15" to="a-a_south" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":a_7" to="a-b" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":a_8" to="a-a_north" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":a_9" to="a-west" fromLane="0" toLane="1" via=":a_16_0" dir="l" state="m"/>
    <connection from=":a_16" to="a-west" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":a_10" to="a-a_south" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":a_11" to="a-b" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":a_11" to="a-b" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":a_13" to="a-a_north" fromLane="0" toLane="0" via=":a_17_0" dir="l" state="m"/>
    <connection from=":a_17" to="a-a_north" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":b_0" to="b-a" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":b_1" to="b-b_south" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":b_2" to="b-c" fromLane="0" toLane="1" via=":b_14_0" dir="l" state="m"/>
    <connection from=":b_14" to="b-c" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":b_3" to="b-b_north" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":b_4" to="b-a" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":b_4" to="b-a" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":b_6" to="b-b_south" fromLane="0" toLane="0" via=":b_15_0" dir="l" state="m"/>
    <connection from=":b_15" to="b-b_south" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":b_7" to="b-c" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":b_8" to="b-b_north" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":b_9" to="b-a" fromLane="0" toLane="1" via=":b_16_0" dir="l" state="m"/>
    <connection from=":b_16" to="b-a" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":b_10" to="b-b_south" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":b_11" to="b-c" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":b_11" to="b-c" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":b_13" to="b-b_north" fromLane="0" toLane="0" via=":b_17_0" dir="l" state="m"/>
    <connection from=":b_17" to="b-b_north" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":c_0" to="c-b" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":c_1" to="c-c_south" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":c_2" to="c-east" fromLane="0" toLane="1" via=":c_14_0" dir="l" state="m"/>
    <connection from=":c_14" to="c-east" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":c_3" to="c-c_north" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":c_4" to="c-b" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":c_4" to="c-b" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":c_6" to="c-c_south" fromLane="0" toLane="0" via=":c_15_0" dir="l" state="m"/>
    <connection from=":c_15" to="c-c_south" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":c_7" to="c-east" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":c_8" to="c-c_north" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":c_9" to="c-b" fromLane="0" toLane="1" via=":c_16_0" dir="l" state="m"/>
    <connection from=":c_16" to="c-b" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":c_10" to="c-c_south" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":c_11" to="c-east" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":c_11" to="c-east" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":c_13" to="c-c_north" fromLane="0" toLane="0" via=":c_17_0" dir="l" state="m"/>
    <connection from=":c_17" to="c-c_north" fromLane="0" toLane="0" dir="l" state="M"/>

</net>
