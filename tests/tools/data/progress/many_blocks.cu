// A launch that is far too long to time, though each block ends at once.
__global__ void add(int *p) { p[(blockIdx.x & 1023) * 256 + threadIdx.x] = 1; }
int main() { int *p; cudaMalloc(&p, 1 << 20); add<<<2000000, 256>>>(p); cudaDeviceSynchronize(); }
