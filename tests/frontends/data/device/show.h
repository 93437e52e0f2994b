// For programs whose output is compared with a real GPU's, in traces/hardware/h100-NAME.txt.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(...) show(#__VA_ARGS__, (long long)(__VA_ARGS__))
#define LAUNCHED(...) (__VA_ARGS__, cudaGetLastError())

static void show(const char *text, long long value) {
    printf("%s: %lld\n", text, value);
    fflush(stdout);
    cudaGetLastError();
}

// The first is documented, and warpsim gives it. CUDA 13.0 gives the second.
static inline bool is_bad_shape(cudaError_t error) {
    return error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue;
}

static inline int fetch(const int *device) {
    int value = -1;
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
