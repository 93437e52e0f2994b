// Findings and advice as SARIF 2.1.0, for code review tools.
#pragma once

#include "traces/report.h"

void report_to_sarif(const Report *report, const char *version, Text *out);
