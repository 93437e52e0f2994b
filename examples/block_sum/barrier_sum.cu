// What if the barrier did the sum? No real GPU has this intrinsic, or can load a module that uses it.
__global__ void barrier_sum(const float *in, float *sums) {
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    float total = __syncthreads_reduce(value);
    if (threadIdx.x == blockDim.x - 1) sums[blockIdx.x] = total;
}
