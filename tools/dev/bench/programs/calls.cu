// Calls that are not inlined, some of them by only part of a warp. Size: threads.
#include "bench.h"

__host__ __device__ __noinline__ unsigned scramble(unsigned x) {
    return (x ^ x >> 15) * 2246822519u + 1;
}

__host__ __device__ __noinline__ unsigned blend(unsigned x, unsigned y) {
    return x & 4 ? scramble(x) + y : x + (y >> 3);
}

__global__ void calls(const unsigned *in, unsigned *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned value = in[i];
    for (int round = 0; round < 16; round++) value = blend(value, scramble(value + round));
    out[i] = value;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1 << 19, wrong = 0;
    unsigned *in = (unsigned *)malloc(n * 4ul), *out = (unsigned *)calloc(n, 4), checksum = 0;
    for (int i = 0; i < n; i++) in[i] = next_random();
    unsigned *d_in = to_device(in, n), *d_out = to_device(out, n);
    calls<<<n / 256, 256>>>(d_in, d_out);
    to_host(out, d_out, n);
    for (int i = 0; i < n; i++) {
        unsigned value = in[i];
        for (int round = 0; round < 16; round++) value = blend(value, scramble(value + round));
        wrong += value != out[i];
        checksum = checksum * 31 + out[i];
    }
    return finish("calls", n, checksum, wrong);
}
