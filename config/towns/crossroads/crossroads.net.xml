<?xml version="1.0" encoding="UTF-8"?>

<!-- generated on 2026-12-25T11:28:52.469525+00:00 by Eclipse SUMO netgenerate 1.28.0
<netgenerateConfiguration xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/netgenerateConfiguration.xsd">

    <grid_network>
        <grid value="true"/>
        <grid.number value="2"/>
        <grid.length value="300"/>
        <grid.attach-length value="200"/>
    </grid_network>

    <output>
        <output-file value="crossroads.net.xml"/>
    </output>

    <building_defaults>
        <default.lanenumber value="1"/>
        <default.speed value="13.89"/>
    </building_defaults>

    <tls_building>
        <tls.set value="A0,A1,B0,B1"/>
        <tls.cycle.time value="40"/>
    </tls_building>

    <junctions>
        <no-turnarounds value="true"/>
    </junctions>

</netgenerateConfiguration>
-->

<net version="1.20" junctionCornerDetail="5" limitTurnSpeed="5.50" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/net_file.xsd">

    <location netOffset="0.00,0.00" convBoundary="0.00,0.00,700.00,700.00" origBoundary="0.00,0.00,700.00,700.00" projParameter="!"/>

    <edge id=":A0_0" function="internal">
        <lane id=":A0_0_0" index="0" speed="6.51" length="9.03" shape="198.40,207.20 198.05,204.75 197.00,203.00 195.25,201.95 192.80,201.60"/>
    </edge>
    <edge id=":A0_1" function="internal">
        <lane id=":A0_1_0" index="0" speed="13.89" length="14.40" shape="198.40,207.20 198.40,192.80"/>
    </edge>
    <edge id=":A0_2" function="internal">
        <lane id=":A0_2_0" index="0" speed="8.00" length="4.07" shape="198.40,207.20 198.95,203.35 199.04,203.20"/>
    </edge>
    <edge id=":A0_12" function="internal">
        <lane id=":A0_12_0" index="0" speed="8.00" length="10.13" shape="199.04,203.20 200.60,200.60 203.35,198.95 207.20,198.40"/>
    </edge>
    <edge id=":A0_3" function="internal">
        <lane id=":A0_3_0" index="0" speed="6.51" length="9.03" shape="207.20,201.60 204.75,201.95 203.00,203.00 201.95,204.75 201.60,207.20"/>
    </edge>
    <edge id=":A0_4" function="internal">
        <lane id=":A0_4_0" index="0" speed="13.89" length="14.40" shape="207.20,201.60 192.80,201.60"/>
    </edge>
    <edge id=":A0_5" function="internal">
        <lane id=":A0_5_0" index="0" speed="8.00" length="4.07" shape="207.20,201.60 203.35,201.05 203.20,200.96"/>
    </edge>
    <edge id=":A0_13" function="internal">
        <lane id=":A0_13_0" index="0" speed="8.00" length="10.13" shape="203.20,200.96 200.60,199.40 198.95,196.65 198.40,192.80"/>
    </edge>
    <edge id=":A0_6" function="internal">
        <lane id=":A0_6_0" index="0" speed="6.51" length="9.03" shape="201.60,192.80 201.95,195.25 203.00,197.00 204.75,198.05 207.20,198.40"/>
    </edge>
    <edge id=":A0_7" function="internal">
        <lane id=":A0_7_0" index="0" speed="13.89" length="14.40" shape="201.60,192.80 201.60,207.20"/>
    </edge>
    <edge id=":A0_8" function="internal">
        <lane id=":A0_8_0" index="0" speed="8.00" length="4.07" shape="201.60,192.80 201.05,196.65 200.96,196.80"/>
    </edge>
    <edge id=":A0_14" function="internal">
        <lane id=":A0_14_0" index="0" speed="8.00" length="10.13" shape="200.96,196.80 199.40,199.40 196.65,201.05 192.80,201.60"/>
    </edge>
    <edge id=":A0_9" function="internal">
        <lane id=":A0_9_0" index="0" speed="6.51" length="9.03" shape="192.80,198.40 195.25,198.05 197.00,197.00 198.05,195.25 198.40,192.80"/>
    </edge>
    <edge id=":A0_10" function="internal">
        <lane id=":A0_10_0" index="0" speed="13.89" length="14.40" shape="192.80,198.40 207.20,198.40"/>
    </edge>
    <edge id=":A0_11" function="internal">
        <lane id=":A0_11_0" index="0" speed="8.00" length="4.07" shape="192.80,198.40 196.65,198.95 196.80,199.04"/>
    </edge>
    <edge id=":A0_15" function="internal">
        <lane id=":A0_15_0" index="0" speed="8.00" length="10.13" shape="196.80,199.04 199.40,200.60 201.05,203.35 201.60,207.20"/>
    </edge>
    <edge id=":A1_0" function="internal">
        <lane id=":A1_0_0" index="0" speed="6.51" length="9.03" shape="198.40,507.20 198.05,504.75 197.00,503.00 195.25,501.95 192.80,501.60"/>
    </edge>
    <edge id=":A1_1" function="internal">
        <lane id=":A1_1_0" index="0" speed="13.89" length="14.40" shape="198.40,507.20 198.40,492.80"/>
    </edge>
    <edge id=":A1_2" function="internal">
        <lane id=":A1_2_0" index="0" speed="8.00" length="4.07" shape="198.40,507.20 198.95,503.35 199.04,503.20"/>
    </edge>
    <edge id=":A1_12" function="internal">
        <lane id=":A1_12_0" index="0" speed="8.00" length="10.13" shape="199.04,503.20 200.60,500.60 203.35,498.95 207.20,498.40"/>
    </edge>
    <edge id=":A1_3" function="internal">
        <lane id=":A1_3_0" index="0" speed="6.51" length="9.03" shape="207.20,501.60 204.75,501.95 203.00,503.00 201.95,504.75 201.60,507.20"/>
    </edge>
    <edge id=":A1_4" function="internal">
        <lane id=":A1_4_0" index="0" speed="13.89" length="14.40" shape="207.20,501.60 192.80,501.60"/>
    </edge>
    <edge id=":A1_5" function="internal">
        <lane id=":A1_5_0" index="0" speed="8.00" length="4.07" shape="207.20,501.60 203.35,501.05 203.20,500.96"/>
    </edge>
    <edge id=":A1_13" function="internal">
        <lane id=":A1_13_0" index="0" speed="8.00" length="10.13" shape="203.20,500.96 200.60,499.40 198.95,496.65 198.40,492.80"/>
    </edge>
    <edge id=":A1_6" function="internal">
        <lane id=":A1_6_0" index="0" speed="6.51" length="9.03" shape="201.60,492.80 201.95,495.25 203.00,497.00 204.75,498.05 207.20,498.40"/>
    </edge>
    <edge id=":A1_7" function="internal">
        <lane id=":A1_7_0" index="0" speed="13.89" length="14.40" shape="201.60,492.80 201.60,507.20"/>
    </edge>
    <edge id=":A1_8" function="internal">
        <lane id=":A1_8_0" index="0" speed="8.00" length="4.07" shape="201.60,492.80 201.05,496.65 200.96,496.80"/>
    </edge>
    <edge id=":A1_14" function="internal">
        <lane id=":A1_14_0" index="0" speed="8.00" length="10.13" shape="200.96,496.80 199.40,499.40 196.65,501.05 192.80,501.60"/>
    </edge>
    <edge id=":A1_9" function="internal">
        <lane id=":A1_9_0" index="0" speed="6.51" length="9.03" shape="192.80,498.40 195.25,498.05 197.00,497.00 198.05,495.25 198.40,492.80"/>
    </edge>
    <edge id=":A1_10" function="internal">
        <lane id=":A1_10_0" index="0" speed="13.89" length="14.40" shape="192.80,498.40 207.20,498.40"/>
    </edge>
    <edge id=":A1_11" function="internal">
        <lane id=":A1_11_0" index="0" speed="8.00" length="4.07" shape="192.80,498.40 196.65,498.95 196.80,499.04"/>
    </edge>
    <edge id=":A1_15" function="internal">
        <lane id=":A1_15_0" index="0" speed="8.00" length="10.13" shape="196.80,499.04 199.40,500.60 201.05,503.35 201.60,507.20"/>
    </edge>
    <edge id=":B0_0" function="internal">
        <lane id=":B0_0_0" index="0" speed="6.51" length="9.03" shape="498.40,207.20 498.05,204.75 497.00,203.00 495.25,201.95 492.80,201.60"/>
    </edge>
    <edge id=":B0_1" function="internal">
        <lane id=":B0_1_0" index="0" speed="13.89" length="14.40" shape="498.40,207.20 498.40,192.80"/>
    </edge>
    <edge id=":B0_2" function="internal">
        <lane id=":B0_2_0" index="0" speed="8.00" length="4.07" shape="498.40,207.20 498.95,203.35 499.04,203.20"/>
    </edge>
    <edge id=":B0_12" function="internal">
        <lane id=":B0_12_0" index="0" speed="8.00" length="10.13" shape="499.04,203.20 500.60,200.60 503.35,198.95 507.20,198.40"/>
    </edge>
    <edge id=":B0_3" function="internal">
        <lane id=":B0_3_0" index="0" speed="6.51" length="9.03" shape="507.20,201.60 504.75,201.95 503.00,203.00 501.95,204.75 501.60,207.20"/>
    </edge>
    <edge id=":B0_4" function="internal">
        <lane id=":B0_4_0" index="0" speed="13.89" length="14.40" shape="507.20,201.60 492.80,201.60"/>
    </edge>
    <edge id=":B0_5" function="internal">
        <lane id=":B0_5_0" index="0" speed="8.00" length="4.07" shape="507.20,201.60 503.35,201.05 503.20,200.96"/>
    </edge>
    <edge id=":B0_13" function="internal">
        <lane id=":B0_13_0" index="0" speed="8.00" length="10.13" shape="503.20,200.96 500.60,199.40 498.95,196.65 498.40,192.80"/>
    </edge>
    <edge id=":B0_6" function="internal">
        <lane id=":B0_6_0" index="0" speed="6.51" length="9.03" shape="501.60,192.80 501.95,195.25 503.00,197.00 504.75,198.05 507.20,198.40"/>
    </edge>
    <edge id=":B0_7" function="internal">
        <lane id=":B0_7_0" index="0" speed="13.89" length="14.40" shape="501.60,192.80 501.60,207.20"/>
    </edge>
    <edge id=":B0_8" function="internal">
        <lane id=":B0_8_0" index="0" speed="8.00" length="4.07" shape="501.60,192.80 501.05,196.65 500.96,196.80"/>
    </edge>
    <edge id=":B0_14" function="internal">
        <lane id=":B0_14_0" index="0" speed="8.00" length="10.13" shape="500.96,196.80 499.40,199.40 496.65,201.05 492.80,201.60"/>
    </edge>
    <edge id=":B0_9" function="internal">
        <lane id=":B0_9_0" index="0" speed="6.51" length="9.03" shape="492.80,198.40 495.25,198.05 497.00,197.00 498.05,195.25 498.40,192.80"/>
    </edge>
    <edge id=":B0_10" function="internal">
        <lane id=":B0_10_0" index="0" speed="13.89" length="14.40" shape="492.80,198.40 507.20,198.40"/>
    </edge>
    <edge id=":B0_11" function="internal">
        <lane id=":B0_11_0" index="0" speed="8.00" length="4.07" shape="492.80,198.40 496.65,198.95 496.80,199.04"/>
    </edge>
    <edge id=":B0_15" function="internal">
        <lane id=":B0_15_0" index="0" speed="8.00" length="10.13" shape="496.80,199.04 499.40,200.60 501.05,203.35 501.60,207.20"/>
    </edge>
    <edge id=":B1_0" function="internal">
        <lane id=":B1_0_0" index="0" speed="6.51" length="9.03" shape="498.40,507.20 498.05,504.75 497.00,503.00 495.25,501.95 492.80,501.60"/>
    </edge>
    <edge id=":B1_1" function="internal">
        <lane id=":B1_1_0" index="0" speed="13.89" length="14.40" shape="498.40,507.20 498.40,492.80"/>
    </edge>
    <edge id=":B1_2" function="internal">
        <lane id=":B1_2_0" index="0" speed="8.00" length="4.07" shape="498.40,507.20 498.95,503.35 499.04,503.20"/>
    </edge>
    <edge id=":B1_12" function="internal">
        <lane id=":B1_12_0" index="0" speed="8.00" length="10.13" shape="499.04,503.20 500.60,500.60 503.35,498.95 507.20,498.40"/>
    </edge>
    <edge id=":B1_3" function="internal">
        <lane id=":B1_3_0" index="0" speed="6.51" length="9.03" shape="507.20,501.60 504.75,501.95 503.00,503.00 501.95,504.75 501.60,507.20"/>
    </edge>
    <edge id=":B1_4" function="internal">
        <lane id=":B1_4_0" index="0" speed="13.89" length="14.40" shape="507.20,501.60 492.80,501.60"/>
    </edge>
    <edge id=":B1_5" function="internal">
        <lane id=":B1_5_0" index="0" speed="8.00" length="4.07" shape="507.20,501.60 503.35,501.05 503.20,500.96"/>
    </edge>
    <edge id=":B1_13" function="internal">
        <lane id=":B1_13_0" index="0" speed="8.00" length="10.13" shape="503.20,500.96 500.60,499.40 498.95,496.65 498.40,492.80"/>
    </edge>
    <edge id=":B1_6" function="internal">
        <lane id=":B1_6_0" index="0" speed="6.51" length="9.03" shape="501.60,492.80 501.95,495.25 503.00,497.00 504.75,498.05 507.20,498.40"/>
    </edge>
    <edge id=":B1_7" function="internal">
        <lane id=":B1_7_0" index="0" speed="13.89" length="14.40" shape="501.60,492.80 501.60,507.20"/>
    </edge>
    <edge id=":B1_8" function="internal">
        <lane id=":B1_8_0" index="0" speed="8.00" length="4.07" shape="501.60,492.80 501.05,496.65 500.96,496.80"/>
    </edge>
    <edge id=":B1_14" function="internal">
        <lane id=":B1_14_0" index="0" speed="8.00" length="10.13" shape="500.96,496.80 499.40,499.40 496.65,501.05 492.80,501.60"/>
    </edge>
    <edge id=":B1_9" function="internal">
        <lane id=":B1_9_0" index="0" speed="6.51" length="9.03" shape="492.80,498.40 495.25,498.05 497.00,497.00 498.05,495.25 498.40,492.80"/>
    </edge>
    <edge id=":B1_10" function="internal">
        <lane id=":B1_10_0" index="0" speed="13.89" length="14.40" shape="492.80,498.40 507.20,498.40"/>
    </edge>
    <edge id=":B1_11" function="internal">
        <lane id=":B1_11_0" index="0" speed="8.00" length="4.07" shape="492.80,498.40 496.65,498.95 496.80,499.04"/>
    </edge>
    <edge id=":B1_15" function="internal">
        <lane id=":B1_15_0" index="0" speed="8.00" length="10.13" shape="496.80,499.04 499.40,500.60 501.05,503.35 501.60,507.20"/>
    </edge>

    <edge id="A0A1" from="A0" to="A1" priority="-1">
        <lane id="A0A1_0" index="0" speed="13.89" length="285.60" shape="201.60,207.20 201.60,492.80"/>
    </edge>
    <edge id="A0B0" from="A0" to="B0" priority="-1">
        <lane id="A0B0_0" index="0" speed="13.89" length="285.60" shape="207.20,198.40 492.80,198.40"/>
    </edge>
    <edge id="A0bottom0" from="A0" to="bottom0" priority="-1">
        <lane id="A0bottom0_0" index="0" speed="13.89" length="192.80" shape="198.40,192.80 198.40,0.00"/>
    </edge>
    <edge id="A0left0" from="A0" to="left0" priority="-1">
        <lane id="A0left0_0" index="0" speed="13.89" length="192.80" shape="192.80,201.60 0.00,201.60"/>
    </edge>
    <edge id="A1A0" from="A1" to="A0" priority="-1">
        <lane id="A1A0_0" index="0" speed="13.89" length="285.60" shape="198.40,492.80 198.40,207.20"/>
    </edge>
    <edge id="A1B1" from="A1" to="B1" priority="-1">
        <lane id="A1B1_0" index="0" speed="13.89" length="285.60" shape="207.20,498.40 492.80,498.40"/>
    </edge>
    <edge id="A1left1" from="A1" to="left1" priority="-1">
        <lane id="A1left1_0" index="0" speed="13.89" length="192.80" shape="192.80,501.60 0.00,501.60"/>
    </edge>
    <edge id="A1top0" from="A1" to="top0" priority="-1">
        <lane id="A1top0_0" index="0" speed="13.89" length="192.80" shape="201.60,507.20 201.60,700.00"/>
    </edge>
    <edge id="B0A0" from="B0" to="A0" priority="-1">
        <lane id="B0A0_0" index="0" speed="13.89" length="285.60" shape="492.80,201.60 207.20,201.60"/>
    </edge>
    <edge id="B0B1" from="B0" to="B1" priority="-1">
        <lane id="B0B1_0" index="0" speed="13.89" length="285.60" shape="501.60,207.20 501.60,492.80"/>
    </edge>
    <edge id="B0bottom1" from="B0" to="bottom1" priority="-1">
        <lane id="B0bottom1_0" index="0" speed="13.89" length="192.80" shape="498.40,192.80 498.40,0.00"/>
    </edge>
    <edge id="B0right0" from="B0" to="right0" priority="-1">
        <lane id="B0right0_0" index="0" speed="13.89" length="192.80" shape="507.20,198.40 700.00,198.40"/>
    </edge>
    <edge id="B1A1" from="B1" to="A1" priority="-1">
        <lane id="B1A1_0" index="0" speed="13.89" length="285.60" shape="492.80,501.60 207.20,501.60"/>
    </edge>
    <edge id="B1B0" from="B1" to="B0" priority="-1">
        <lane id="B1B0_0" index="0" speed="13.89" length="285.60" shape="498.40,492.80 498.40,207.20"/>
    </edge>
    <edge id="B1right1" from="B1" to="right1" priority="-1">
        <lane id="B1right1_0" index="0" speed="13.89" length="192.80" shape="507.20,498.40 700.00,498.40"/>
    </edge>
    <edge id="B1top1" from="B1" to="top1" priority="-1">
        <lane id="B1top1_0" index="0" speed="13.89" length="192.80" shape="501.60,507.20 501.60,700.00"/>
    </edge>
    <edge id="bottom0A0" from="bottom0" to="A0" priority="-1">
        <lane id="bottom0A0_0" index="0" speed="13.89" length="192.80" shape="201.60,0.00 201.60,192.80"/>
    </edge>
    <edge id="bottom1B0" from="bottom1" to="B0" priority="-1">
        <lane id="bottom1B0_0" index="0" speed="13.89" length="192.80" shape="501.60,0.00 501.60,192.80"/>
    </edge>
    <edge id="left0A0" from="left0" to="A0" priority="-1">
        <lane id="left0A0_0" index="0" speed="13.89" length="192.80" shape="0.00,198.40 192.80,198.40"/>
    </edge>
    <edge id="left1A1" from="left1" to="A1" priority="-1">
        <lane id="left1A1_0" index="0" speed="13.89" length="192.80" shape="0.00,498.40 192.80,498.40"/>
    </edge>
    <edge id="right0B0" from="right0" to="B0" priority="-1">
        <lane id="right0B0_0" index="0" speed="13.89" length="192.80" shape="700.00,201.60 507.20,201.60"/>
    </edge>
    <edge id="right1B1" from="right1" to="B1" priority="-1">
        <lane id="right1B1_0" index="0" speed="13.89" length="192.80" shape="700.00,501.60 507.20,501.60"/>
    </edge>
    <edge id="top0A1" from="top0" to="A1" priority="-1">
        <lane id="top0A1_0" index="0" speed="13.89" length="192.80" shape="198.40,700.00 198.40,507.20"/>
    </edge>
    <edge id="top1B1" from="top1" to="B1" priority="-1">
        <lane id="top1B1_0" index="0" speed="13.89" length="192.80" shape="498.40,700.00 498.40,507.20"/>
    </edge>

    <tlLogic id="A0" type="static" programID="0" offset="0">
        <phase duration="17" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
        <phase duration="17" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
    </tlLogic>
    <tlLogic id="A1" type="static" programID="0" offset="0">
        <phase duration="17" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
        <phase duration="17" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
    </tlLogic>
    <tlLogic id="B0" type="static" programID="0" offset="0">
        <phase duration="17" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
        <phase duration="17" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
    </tlLogic>
    <tlLogic id="B1" type="static" programID="0" offset="0">
        <phase duration="17" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
        <phase duration="17" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
    </tlLogic>

    <junction id="A0" type="traffic_light" x="200.00" y="200.00" incLanes="A1A0_0 B0A0_0 bottom0A0_0 left0A0_0" intLanes=":A0_0_0 :A0_1_0 :A0_12_0 :A0_3_0 :A0_4_0 :A0_13_0 :A0_6_0 :A0_7_0 :A0_14_0 :A0_9_0 :A0_10_0 :A0_15_0" shape="196.80,207.20 203.20,207.20 203.64,204.98 204.20,204.20 204.98,203.64 205.98,203.31 207.20,203.20 207.20,196.80 204.98,196.36 204.20,195.80 203.64,195.02 203.31,194.02 203.20,192.80 196.80,192.80 196.36,195.02 195.80,195.80 195.02,196.36 194.02,196.69 192.80,196.80 192.80,203.20 195.02,203.64 195.80,204.20 196.36,204.98 196.69,205.98">
        <request index="0"  response="000000000000" foes="000100010000" cont="0"/>
        <request index="1"  response="100000100000" foes="111100110000" cont="0"/>
        <request index="2"  response="100111100000" foes="110111110000" cont="1"/>
        <request index="3"  response="000010000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000110000111" foes="100110000111" cont="0"/>
        <request index="5"  response="111110000110" foes="111110000110" cont="1"/>
        <request index="6"  response="000000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="100000100000" foes="110000111100" cont="0"/>
        <request index="8"  response="100000100011" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000010" foes="000000100010" cont="0"/>
        <request index="10" response="000111000110" foes="000111100110" cont="0"/>
        <request index="11" response="000110011110" foes="000110111110" cont="1"/>
    </junction>
    <junction id="A1" type="traffic_light" x="200.00" y="500.00" incLanes="top0A1_0 B1A1_0 A0A1_0 left1A1_0" intLanes=":A1_0_0 :A1_1_0 :A1_12_0 :A1_3_0 :A1_4_0 :A1_13_0 :A1_6_0 :A1_7_0 :A1_14_0 :A1_9_0 :A1_10_0 :A1_15_0" shape="196.80,507.20 203.20,507.20 203.64,504.98 204.20,504.20 204.98,503.64 205.98,503.31 207.20,503.20 207.20,496.80 204.98,496.36 204.20,495.80 203.64,495.02 203.31,494.02 203.20,492.80 196.80,492.80 196.36,495.02 195.80,495.80 195.02,496.36 194.02,496.69 192.80,496.80 192.80,503.20 195.02,503.64 195.80,504.20 196.36,504.98 196.69,505.98">
        <request index="0"  response="000000000000" foes="000100010000" cont="0"/>
        <request index="1"  response="100000100000" foes="111100110000" cont="0"/>
        <request index="2"  response="100011100000" foes="110111110000" cont="1"/>
        <request index="3"  response="000010000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000110000111" foes="100110000111" cont="0"/>
        <request index="5"  response="111110000110" foes="111110000110" cont="1"/>
        <request index="6"  response="000000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="100000100000" foes="110000111100" cont="0"/>
        <request index="8"  response="100000100111" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000010" foes="000000100010" cont="0"/>
        <request index="10" response="000111000110" foes="000111100110" cont="0"/>
        <request index="11" response="000110011110" foes="000110111110" cont="1"/>
    </junction>
    <junction id="B0" type="traffic_light" x="500.00" y="200.00" incLanes="B1B0_0 right0B0_0 bottom1B0_0 A0B0_0" intLanes=":B0_0_0 :B0_1_0 :B0_12_0 :B0_3_0 :B0_4_0 :B0_13_0 :B0_6_0 :B0_7_0 :B0_14_0 :B0_9_0 :B0_10_0 :B0_15_0" shape="496.80,207.20 503.20,207.20 503.64,204.98 504.20,204.20 504.98,203.64 505.98,203.31 507.20,203.20 507.20,196.80 504.98,196.36 504.20,195.80 503.64,195.02 503.31,194.02 503.20,192.80 496.80,192.80 496.36,195.02 495.80,195.80 495.02,196.36 494.02,196.69 492.80,196.80 492.80,203.20 495.02,203.64 495.80,204.20 496.36,204.98 496.69,205.98">
        <request index="0"  response="000000000000" foes="000100010000" cont="0"/>
        <request index="1"  response="100000100000" foes="111100110000" cont="0"/>
        <request index="2"  response="100111100000" foes="110111110000" cont="1"/>
        <request index="3"  response="000010000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000110000111" foes="100110000111" cont="0"/>
        <request index="5"  response="011110000110" foes="111110000110" cont="1"/>
        <request index="6"  response="000000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="100000100000" foes="110000111100" cont="0"/>
        <request index="8"  response="100000100011" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000010" foes="000000100010" cont="0"/>
        <request index="10" response="000111000110" foes="000111100110" cont="0"/>
        <request index="11" response="000110111110" foes="000110111110" cont="1"/>
    </junction>
    <junction id="B1" type="traffic_light" x="500.00" y="500.00" incLanes="top1B1_0 right1B1_0 B0B1_0 A1B1_0" intLanes=":B1_0_0 :B1_1_0 :B1_12_0 :B1_3_0 :B1_4_0 :B1_13_0 :B1_6_0 :B1_7_0 :B1_14_0 :B1_9_0 :B1_10_0 :B1_15_0" shape="496.80,507.20 503.20,507.20 503.64,504.98 504.20,504.20 504.98,503.64 505.98,503.31 507.20,503.20 507.20,496.80 504.98,496.36 504.20,495.80 503.64,495.02 503.31,494.02 503.20,492.80 496.80,492.80 496.36,495.02 495.80,495.80 495.02,496.36 494.02,496.69 492.80,496.80 492.80,503.20 495.02,503.64 495.80,504.20 496.36,504.98 496.69,505.98">
        <request index="0"  response="000000000000" foes="000100010000" cont="0"/>
        <request index="1"  response="100000100000" foes="111100110000" cont="0"/>
        <request index="2"  response="100011100000" foes="110111110000" cont="1"/>
        <request index="3"  response="000010000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000110000111" foes="100110000111" cont="0"/>
        <request index="5"  response="011110000110" foes="111110000110" cont="1"/>
        <request index="6"  response="000000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="100000100000" foes="110000111100" cont="0"/>
        <request index="8"  response="100000100111" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000010" foes="000000100010" cont="0"/>
        <request index="10" response="000111000110" foes="000111100110" cont="0"/>
        <request index="11" response="000110111110" foes="000110111110" cont="1"/>
    </junction>
    <junction id="bottom0" type="dead_end" x="200.00" y="0.00" incLanes="A0bottom0_0" intLanes="" shape="200.00,0.00 196.80,0.00 200.00,0.00" fringe="outer"/>
    <junction id="bottom1" type="dead_end" x="500.00" y="0.00" incLanes="B0bottom1_0" intLanes="" shape="500.00,0.00 496.80,0.00 500.00,0.00" fringe="outer"/>
    <junction id="left0" type="dead_end" x="0.00" y="200.00" incLanes="A0left0_0" intLanes="" shape="0.00,200.00 0.00,203.20 0.00,200.00" fringe="outer"/>
    <junction id="left1" type="dead_end" x="0.00" y="500.00" incLanes="A1left1_0" intLanes="" shape="0.00,500.00 0.00,503.20 0.00,500.00" fringe="outer"/>
    <junction id="right0" type="dead_end" x="700.00" y="200.00" incLanes="B0right0_0" intLanes="" shape="700.00,200.00 700.00,196.80 700.00,200.00" fringe="outer"/>
    <junction id="right1" type="dead_end" x="700.00" y="500.00" incLanes="B1right1_0" intLanes="" shape="700.00,500.00 700.00,496.80 700.00,500.00" fringe="outer"/>
    <junction id="top0" type="dead_end" x="200.00" y="700.00" incLanes="A1top0_0" intLanes="" shape="200.00,700.00 203.20,700.00 200.00,700.00" fringe="outer"/>
    <junction id="top1" type="dead_end" x="500.00" y="700.00" incLanes="B1top1_0" intLanes="" shape="500.00,700.00 503.20,700.00 500.00,700.00" fringe="outer"/>

    <junction id=":A0_12_0" type="internal" x="199.04" y="203.20" incLanes=":A0_2_0 bottom0A0_0" intLanes=":A0_4_0 :A0_5_0 :A0_6_0 :A0_7_0 :A0_10_0 :A0_11_0"/>
    <junction id=":A0_13_0" type="internal" x="203.20" y="200.96" incLanes=":A0_5_0 left0A0_0" intLanes=":A0_1_0 :A0_2_0 :A0_7_0 :A0_8_0 :A0_9_0 :A0_10_0"/>
    <junction id=":A0_14_0" type="internal" x="200.96" y="196.80" incLanes=":A0_8_0 A1A0_0" intLanes=":A0_0_0 :A0_1_0 :A0_4_0 :A0_5_0 :A0_10_0 :A0_11_0"/>
    <junction id=":A0_15_0" type="internal" x="196.80" y="199.04" incLanes=":A0_11_0 B0A0_0" intLanes=":A0_1_0 :A0_2_0 :A0_3_0 :A0_4_0 :A0_7_0 :A0_8_0"/>
    <junction id=":A1_12_0" type="internal" x="199.04" y="503.20" incLanes=":A1_2_0 A0A1_0" intLanes=":A1_4_0 :A1_5_0 :A1_6_0 :A1_7_0 :A1_10_0 :A1_11_0"/>
    <junction id=":A1_13_0" type="internal" x="203.20" y="500.96" incLanes=":A1_5_0 left1A1_0" intLanes=":A1_1_0 :A1_2_0 :A1_7_0 :A1_8_0 :A1_9_0 :A1_10_0"/>
    <junction id=":A1_14_0" type="internal" x="200.96" y="496.80" incLanes=":A1_8_0 top0A1_0" intLanes=":A1_0_0 :A1_1_0 :A1_4_0 :A1_5_0 :A1_10_0 :A1_11_0"/>
    <junction id=":A1_15_0" type="internal" x="196.80" y="499.04" incLanes=":A1_11_0 B1A1_0" intLanes=":A1_1_0 :A1_2_0 :A1_3_0 :A1_4_0 :A1_7_0 :A1_8_0"/>
    <junction id=":B0_12_0" type="internal" x="499.04" y="203.20" incLanes=":B0_2_0 bottom1B0_0" intLanes=":B0_4_0 :B0_5_0 :B0_6_0 :B0_7_0 :B0_10_0 :B0_11_0"/>
    <junction id=":B0_13_0" type="internal" x="503.20" y="200.96" incLanes=":B0_5_0 A0B0_0" intLanes=":B0_1_0 :B0_2_0 :B0_7_0 :B0_8_0 :B0_9_0 :B0_10_0"/>
    <junction id=":B0_14_0" type="internal" x="500.96" y="196.80" incLanes=":B0_8_0 B1B0_0" intLanes=":B0_0_0 :B0_1_0 :B0_4_0 :B0_5_0 :B0_10_0 :B0_11_0"/>
    <junction id=":B0_15_0" type="internal" x="496.80" y="199.04" incLanes=":B0_11_0 right0B0_0" intLanes=":B0_1_0 :B0_2_0 :B0_3_0 :B0_4_0 :B0_7_0 :B0_8_0"/>
    <junction id=":B1_12_0" type="internal" x="499.04" y="503.20" incLanes=":B1_2_0 B0B1_0" intLanes=":B1_4_0 :B1_5_0 :B1_6_0 :B1_7_0 :B1_10_0 :B1_11_0"/>
    <junction id=":B1_13_0" type="internal" x="503.20" y="500.96" incLanes=":B1_5_0 A1B1_0" intLanes=":B1_1_0 :B1_2_0 :B1_7_0 :B1_8_0 :B1_9_0 :B1_10_0"/>
    <junction id=":B1_14_0" type="internal" x="500.96" y="496.80" incLanes=":B1_8_0 top1B1_0" intLanes=":B1_0_0 :B1_1_0 :B1_4_0 :B1_5_0 :B1_10_0 :B1_11_0"/>
    <junction id=":B1_15_0" type="internal" x="496.80" y="499.04" incLanes=":B1_11_0 right1B1_0" intLanes=":B1_1_0 :B1_2_0 :B1_3_0 :B1_4_0 :B1_7_0 :B1_8_0"/>

    <connection from="A0A1" to="A1B1" fromLane="0" toLane="0" via=":A1_6_0" tl="A1" linkIndex="6" dir="r" state="O"/>
    <connection from="A0A1" to="A1top0" fromLane="0" toLane="0" via=":A1_7_0" tl="A1" linkIndex="7" dir="s" state="O"/>
    <connection from="A0A1" to="A1left1" fromLane="0" toLane="0" via=":A1_8_0" tl="A1" linkIndex="8" dir="l" state="o"/>
    <connection from="A0B0" to="B0bottom1" fromLane="0" toLane="0" via=":B0_9_0" tl="B0" linkIndex="9" dir="r" state="o"/>
    <connection from="A0B0" to="B0right0" fromLane="0" toLane="0" via=":B0_10_0" tl="B0" linkIndex="10" dir="s" state="o"/>
    <connection from="A0B0" to="B0B1" fromLane="0" toLane="0" via=":B0_11_0" tl="B0" linkIndex="11" dir="l" state="o"/>
    <connection from="A1A0" to="A0left0" fromLane="0" toLane="0" via=":A0_0_0" tl="A0" linkIndex="0" dir="r" state="O"/>
    <connection from="A1A0" to="A0bottom0" fromLane="0" toLane="0" via=":A0_1_0" tl="A0" linkIndex="1" dir="s" state="O"/>
    <connection from="A1A0" to="A0B0" fromLane="0" toLane="0" via=":A0_2_0" tl="A0" linkIndex="2" dir="l" state="o"/>
    <connection from="A1B1" to="B1B0" fromLane="0" toLane="0" via=":B1_9_0" tl="B1" linkIndex="9" dir="r" state="o"/>
    <connection from="A1B1" to="B1right1" fromLane="0" toLane="0" via=":B1_10_0" tl="B1" linkIndex="10" dir="s" state="o"/>
    <connection from="A1B1" to="B1top1" fromLane="0" toLane="0" via=":B1_11_0" tl="B1" linkIndex="11" dir="l" state="o"/>
    <connection from="B0A0" to="A0A1" fromLane="0" toLane="0" via=":A0_3_0" tl="A0" linkIndex="3" dir="r" state="o"/>
    <connection from="B0A0" to="A0left0" fromLane="0" toLane="0" via=":A0_4_0" tl="A0" linkIndex="4" dir="s" state="o"/>
    <connection from="B0A0" to="A0bottom0" fromLane="0" toLane="0" via=":A0_5_0" tl="A0" linkIndex="5" dir="l" state="o"/>
    <connection from="B0B1" to="B1right1" fromLane="0" toLane="0" via=":B1_6_0" tl="B1" linkIndex="6" dir="r" state="O"/>
    <connection from="B0B1" to="B1top1" fromLane="0" toLane="0" via=":B1_7_0" tl="B1" linkIndex="7" dir="s" state="O"/>
    <connection from="B0B1" to="B1A1" fromLane="0" toLane="0" via=":B1_8_0" tl="B1" linkIndex="8" dir="l" state="o"/>
    <connection from="B1A1" to="A1top0" fromLane="0" toLane="0" via=":A1_3_0" tl="A1" linkIndex="3" dir="r" state="o"/>
    <connection from="B1A1" to="A1left1" fromLane="0" toLane="0" via=":A1_4_0" tl="A1" linkIndex="4" dir="s" state="o"/>
    <connection from="B1A1" to="A1A0" fromLane="0" toLane="0" via=":A1_5_0" tl="A1" linkIndex="5" dir="l" state="o"/>
    <connection from="B1B0" to="B0A0" fromLane="0" toLane="0" via=":B0_0_0" tl="B0" linkIndex="0" dir="r" state="O"/>
    <connection from="B1B0" to="B0bottom1" fromLane="0" toLane="0" via=":B0_1_0" tl="B0" linkIndex="1" dir="s" state="O"/>
    <connection from="B1B0" to="B0right0" fromLane="0" toLane="0" via=":B0_2_0" tl="B0" linkIndex="2" dir="l" state="o"/>
    <connection from="bottom0A0" to="A0B0" fromLane="0" toLane="0" via=":A0_6_0" tl="A0" linkIndex="6" dir="r" state="O"/>
    <connection from="bottom0A0" to="A0A1" fromLane="0" toLane="0" via=":A0_7_0" tl="A0" linkIndex="7" dir="s" state="O"/>
    <connection from="bottom0A0" to="A0left0" fromLane="0" toLane="0" via=":A0_8_0" tl="A0" linkIndex="8" dir="l" state="o"/>
    <connection from="bottom1B0" to="B0right0" fromLane="0" toLane="0" via=":B0_6_0" tl="B0" linkIndex="6" dir="r" state="O"/>
    <connection from="bottom1B0" to="B0B1" fromLane="0" toLane="0" via=":B0_7_0" tl="B0" linkIndex="7" dir="s" state="O"/>
    <connection from="bottom1B0" to="B0A0" fromLane="0" toLane="0" via=":B0_8_0" tl="B0" linkIndex="8" dir="l" state="o"/>
    <connection from="left0A0" to="A0bottom0" fromLane="0" toLane="0" via=":A0_9_0" tl="A0" linkIndex="9" dir="r" state="o"/>
    <connection from="left0A0" to="A0B0" fromLane="0" toLane="0" via=":A0_10_0" tl="A0" linkIndex="10" dir="s" state="o"/>
    <connection from="left0A0" to="A0A1" fromLane="0" toLane="0" via=":A0_11_0" tl="A0" linkIndex="11" dir="l" state="o"/>
    <connection from="left1A1" to="A1A0" fromLane="0" toLane="0" via=":A1_9_0" tl="A1" linkIndex="9" dir="r" state="o"/>
    <connection from="left1A1" to="A1B1" fromLane="0" toLane="0" via=":A1_10_0" tl="A1" linkIndex="10" dir="s" state="o"/>
    <connection from="left1A1" to="A1top0" fromLane="0" toLane="0" via=":A1_11_0" tl="A1" linkIndex="11" dir="l" state="o"/>
    <connection from="right0B0" to="B0B1" fromLane="0" toLane="0" via=":B0_3_0" tl="B0" linkIndex="3" dir="r" state="o"/>
    <connection from="right0B0" to="B0A0" fromLane="0" toLane="0" via=":B0_4_0" tl="B0" linkIndex="4" dir="s" state="o"/>
    <connection from="right0B0" to="B0bottom1" fromLane="0" toLane="0" via=":B0_5_0" tl="B0" linkIndex="5" dir="l" state="o"/>
    <connection from="right1B1" to="B1top1" fromLane="0" toLane="0" via=":B1_3_0" tl="B1" linkIndex="3" dir="r" state="o"/>
    <connection from="right1B1" to="B1A1" fromLane="0" toLane="0" via=":B1_4_0" tl="B1" linkIndex="4" dir="s" state="o"/>
    <connection from="right1B1" to="B1B0" fromLane="0" toLane="0" via=":B1_5_0" tl="B1" linkIndex="5" dir="l" state="o"/>
    <connection from="top0A1" to="A1left1" fromLane="0" toLane="0" via=":A1_0_0" tl="A1" linkIndex="0" dir="r" state="O"/>
    <connection from="top0A1" to="A1A0" fromLane="0" toLane="0" via=":A1_1_0" tl="A1" linkIndex="1" dir="s" state="O"/>
    <connection from="top0A1" to="A1B1" fromLane="0" toLane="0" via=":A1_2_0" tl="A1" linkIndex="2" dir="l" state="o"/>
    <connection from="top1B1" to="B1A1" fromLane="0" toLane="0" via=":B1_0_0" tl="B1" linkIndex="0" dir="r" state="O"/>
    <connection from="top1B1" to="B1B0" fromLane="0" toLane="0" via=":B1_1_0" tl="B1" linkIndex="1" dir="s" state="O"/>
    <connection from="top1B1" to="B1right1" fromLane="0" toLane="0" via=":B1_2_0" tl="B1" linkIndex="2" dir="l" state="o"/>

    <connection from=":A0_0" to="A0left0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A0_1" to="A0bottom0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A0_2" to="A0B0" fromLane="0" toLane="0" via=":A0_12_0" dir="l" state="m"/>
    <connection from=":A0_12" to="A0B0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A0_3" to="A0A1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A0_4" to="A0left0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A0_5" to="A0bottom0" fromLane="0" toLane="0" via=":A0_13_0" dir="l" state="m"/>
    <connection from=":A0_13" to="A0bottom0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A0_6" to="A0B0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A0_7" to="A0A1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A0_8" to="A0left0" fromLane="0" toLane="0" via=":A0_14_0" dir="l" state="m"/>
    <connection from=":A0_14" to="A0left0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A0_9" to="A0bottom0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A0_10" to="A0B0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A0_11" to="A0A1" fromLane="0" toLane="0" via=":A0_15_0" dir="l" state="m"/>
    <connection from=":A0_15" to="A0A1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_0" to="A1left1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_1" to="A1A0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_2" to="A1B1" fromLane="0" toLane="0" via=":A1_12_0" dir="l" state="m"/>
    <connection from=":A1_12" to="A1B1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_3" to="A1top0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_4" to="A1left1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_5" to="A1A0" fromLane="0" toLane="0" via=":A1_13_0" dir="l" state="m"/>
    <connection from=":A1_13" to="A1A0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_6" to="A1B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_7" to="A1top0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_8" to="A1left1" fromLane="0" toLane="0" via=":A1_14_0" dir="l" state="m"/>
    <connection from=":A1_14" to="A1left1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_9" to="A1A0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_10" to="A1B1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_11" to="A1top0" fromLane="0" toLane="0" via=":A1_15_0" dir="l" state="m"/>
    <connection from=":A1_15" to="A1top0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B0_0" to="B0A0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_1" to="B0bottom1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B0_2" to="B0right0" fromLane="0" toLane="0" via=":B0_12_0" dir="l" state="m"/>
    <connection from=":B0_12" to="B0right0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B0_3" to="B0B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_4" to="B0A0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B0_5" to="B0bottom1" fromLane="0" toLane="0" via=":B0_13_0" dir="l" state="m"/>
    <connection from=":B0_13" to="B0bottom1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B0_6" to="B0right0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_7" to="B0B1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B0_8" to="B0A0" fromLane="0" toLane="0" via=":B0_14_0" dir="l" state="m"/>
    <connection from=":B0_14" to="B0A0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B0_9" to="B0bottom1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_10" to="B0right0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B0_11" to="B0B1" fromLane="0" toLane="0" via=":B0_15_0" dir="l" state="m"/>
    <connection from=":B0_15" to="B0B1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_0" to="B1A1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_1" to="B1B0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_2" to="B1right1" fromLane="0" toLane="0" via=":B1_12_0" dir="l" state="m"/>
    <connection from=":B1_12" to="B1right1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_3" to="B1top1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_4" to="B1A1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_5" to="B1B0" fromLane="0" toLane="0" via=":B1_13_0" dir="l" state="m"/>
    <connection from=":B1_13" to="B1B0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_6" to="B1right1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_7" to="B1top1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_8" to="B1A1" fromLane="0" toLane="0" via=":B1_14_0" dir="l" state="m"/>
    <connection from=":B1_14" to="B1A1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_9" to="B1B0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_10" to="B1right1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_11" to="B1top1" fromLane="0" toLane="0" via=":B1_15_0" dir="l" state="m"/>
    <connection from=":B1_15" to="B1top1" fromLane="0" toLane="0" dir="l" state="M"/>

</net>
