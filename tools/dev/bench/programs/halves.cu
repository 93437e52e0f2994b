// A filter in half precision, on values whose sums are exact. Size: outputs.
#include "bench.h"
#include <cuda_fp16.h>

__global__ void filter(const unsigned short *in, unsigned short *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __half sum = __ushort_as_half(in[i]);
    for (int k = 1; k < 16; k += 2) sum = __hfma(__ushort_as_half(in[i + k]), __ushort_as_half(in[i + k + 1]), sum);
    out[i] = __half_as_ushort(sum);
}

static unsigned short half_bits(unsigned whole) {
    int top = 31 - __builtin_clz(whole);
    return (15 + top) << 10 | (whole << (10 - top) & 0x3ff);
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1 << 21, wrong = 0;
    unsigned *values = (unsigned *)malloc((n + 16) * 4ul), checksum = 0;
    unsigned short *in = (unsigned short *)malloc((n + 16) * 2ul), *out = (unsigned short *)calloc(n, 2);
    for (int i = 0; i < n + 16; i++) in[i] = half_bits(values[i] = 1 + next_random() % 11);
    unsigned short *d_in = to_device(in, n + 16), *d_out = to_device(out, n);
    filter<<<n / 256, 256>>>(d_in, d_out);
    to_host(out, d_out, n);
    for (int i = 0; i < n; i++) {
        unsigned sum = values[i];
        for (int k = 1; k < 16; k += 2) sum += values[i + k] * values[i + k + 1];
        wrong += out[i] != half_bits(sum);
        checksum = checksum * 31 + out[i];
    }
    return finish("halves", n, checksum, wrong);
}
