// The primitives are all that cuda_pipeline.h has.
#include "cuda_pipeline.h"
