// Every lane function that operations.def names.
#pragma once

#include "isa/lanes/approximate.h"
#include "isa/lanes/bits.h"
#include "isa/lanes/convert.h"
#include "isa/lanes/extremes.h"
#include "isa/lanes/float.h"
#include "isa/lanes/half.h"
#include "isa/lanes/integer.h"
#include "isa/lanes/logic.h"
#include "isa/lanes/narrow.h"
#include "isa/lanes/video.h"
