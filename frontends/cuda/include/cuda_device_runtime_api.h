// A name that programs include out of habit.
#include "cuda_runtime.h"
