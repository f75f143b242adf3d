# Ground truth: the plaintext of the reports in the ReportsSent of the same RSU and round.

string rsu
uint64 round
uint32[] link
string[] vehicle
uint32[] values  # report after report; in each, zone after zone; in each, presence, speed in steps, then reporting.fields
