// What is only in libcudart.so.13.
#include "frontends/cuda/runtime/runtime.h"

cudaError_t cudaRuntimeGetVersion(int *version) { return CALL(NEEDS_LOCK, GIVE(version, CUDART_VERSION)); }
