string name
uint64 value
