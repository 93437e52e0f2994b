// Tells from an executable's file whether warpsim's libraries can take the place of CUDA's.
#pragma once

#include "support/error.h"

// A refusal gives the flag to rebuild with. Scripts, and programs with no CUDA code of their own, pass.
bool executable_is_runnable(const char *path, Error *error);
