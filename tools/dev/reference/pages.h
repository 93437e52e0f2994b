// The pages of the manual that are written from the code's own tables, to standard output.
#pragma once

#include "support/error.h"

void write_instructions_page(void);
bool write_operations_page(Error *error);
