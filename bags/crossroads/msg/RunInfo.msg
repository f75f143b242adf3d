# What is needed to repeat a run. The first message of every bag.

uint32 FORMAT_VERSION=2

uint32 format_version  # of the bag's topics and types
string runtime         # ros, udp or sim
bool modelled          # times come from a model, not from a clock
string scenario        # the resolved scenario, as YAML
EncryptionInfo encryption
Property[] properties  # versions, build type, CPU, RMW
