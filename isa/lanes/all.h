// Every lane function that operations.def names.
#pragma once

#include "isa/lanes/float.h"
#include "isa/lanes/integer.h"
#include "isa/lanes/logic.h"
