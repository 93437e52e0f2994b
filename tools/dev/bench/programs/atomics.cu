// A histogram, with atomics in shared and then in global memory. Size: values.
#include "bench.h"

__global__ void histogram(const unsigned *in, unsigned *bins) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < 16; k++) atomicAdd(&own[in[(blockIdx.x * 16 + k) * 256 + threadIdx.x] % 256], 1u);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1 << 23, wrong = 0;
    unsigned *in = (unsigned *)malloc(n * 4ul), bins[256] = {}, expected[256] = {}, checksum = 0;
    for (int i = 0; i < n; i++) expected[(in[i] = next_random() >> 4) % 256]++;
    unsigned *d_in = to_device(in, n), *d_bins = to_device(bins, 256);
    histogram<<<n / 4096, 256>>>(d_in, d_bins);
    to_host(bins, d_bins, 256);
    for (int i = 0; i < 256; i++) wrong += bins[i] != expected[i], checksum = checksum * 31 + bins[i];
    return finish("atomics", n, checksum, wrong);
}
