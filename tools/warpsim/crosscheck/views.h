// A crosscheck as text and as JSON.
#pragma once

#include "tools/warpsim/crosscheck/rows.h"

void crosscheck_to_text(const Crosscheck *crosscheck, const Rows *rows, Text *out);
void crosscheck_to_json(const Crosscheck *crosscheck, const Rows *rows, Text *out);
void crosscheck_to_plot(const Crosscheck *crosscheck, const Rows *rows, Text *out);
