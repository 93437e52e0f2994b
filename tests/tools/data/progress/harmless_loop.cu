// One lane runs a counted loop that looks like a wait. The warp must be whole again after it.
#include <cstdio>
#include <cstdlib>
__global__ void k(int *best, unsigned *mask, float *out, int trips) {
  if (threadIdx.x == 0)
#pragma unroll 1
    for (int i = 0; i < trips; i++) out[32] += atomicMax(best, i);  // never beats 100
  mask[threadIdx.x] = __activemask();
  float x = threadIdx.x;
  for (int i = 0; i < 10000; i++) x = x * 0.5f + 1;
  out[threadIdx.x] = x;
}
int main(int c, char **v) {
  int *b; unsigned *m; float *o;
  cudaMallocManaged(&b, 4); cudaMallocManaged(&m, 128); cudaMallocManaged(&o, 132); *b = 100; o[32] = 0;
  k<<<1, 32>>>(b, m, o, atoi(v[1])); cudaDeviceSynchronize();
  printf("activemask %08x %08x\n", m[0], m[1]);
}
