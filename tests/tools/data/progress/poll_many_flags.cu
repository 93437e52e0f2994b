// One lane polls the flags of all the others, which set them on the other side of its branch.
#include <cstdio>
#include <cstdlib>
__global__ void k(volatile int *ready, int *polls) {
  if (threadIdx.x == 0) {
    int all, n = 0;
    do {
      all = 1, n++;
#pragma unroll 1
      for (int i = 1; i < blockDim.x; i++) all &= ready[i];
    } while (!all);
    *polls = n;
  } else ready[threadIdx.x] = 1;
}
int main(int c, char **v) { int *p; cudaMalloc(&p, 256); cudaMemset(p, 0, 256); k<<<1, atoi(v[1])>>>(p, p + 40); cudaDeviceSynchronize(); puts("done"); }
