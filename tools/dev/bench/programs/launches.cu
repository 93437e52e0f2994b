// Many launches of one small block. Size: launches.
#include "bench.h"

__global__ void advance(unsigned *values, unsigned round) {
    values[threadIdx.x] = values[threadIdx.x] * 3 + round;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 10000, wrong = 0;
    unsigned values[128], expected[128], checksum = 0;
    for (int i = 0; i < 128; i++) values[i] = expected[i] = next_random();
    unsigned *d_values = to_device(values, 128);
    for (unsigned round = 0; round < (unsigned)n; round++) advance<<<1, 128>>>(d_values, round);
    to_host(values, d_values, 128);
    for (int i = 0; i < 128; i++) {
        for (int round = 0; round < n; round++) expected[i] = expected[i] * 3 + round;
        wrong += values[i] != expected[i];
        checksum = checksum * 31 + values[i];
    }
    return finish("launches", n, checksum, wrong);
}
