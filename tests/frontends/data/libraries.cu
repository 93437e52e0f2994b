// Correct uses of CUB and Thrust, with tiles that are partly full. With an argument, one input is never written.
#include <cub/cub.cuh>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cstdio>

struct Odd {
    __device__ bool operator()(int v) const { return v & 1; }
};

struct Larger {
    __device__ int operator()(int a, int b) const {
        if (a > b) return a;
        return b;
    }
};

__global__ void collectives(const int *in, int *out, int valid) {
    using Reduce = cub::BlockReduce<int, 80>;
    using Scan = cub::BlockScan<int, 80, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Reduce::TempStorage reducing[2];
    __shared__ Scan::TempStorage scanning;
    int mine = in[threadIdx.x], before;
    int sum = Reduce(reducing[0]).Sum(mine, valid), most = Reduce(reducing[1]).Reduce(mine, Larger(), valid);
    Scan(scanning).ExclusiveSum(mine, before);
    out[threadIdx.x] = threadIdx.x ? before : sum + most;
}

int main(int argc, char **) {
    enum { N = 3001 };
    thrust::device_vector<int> keys(N), sums(N), odd(N);
    thrust::sequence(keys.begin(), keys.end(), (int)N, -1);
    thrust::sort(keys.begin(), keys.end());
    thrust::inclusive_scan(keys.begin(), keys.end(), sums.begin());
    int odds = thrust::copy_if(keys.begin(), keys.end(), odd.begin(), Odd()) - odd.begin(), *fresh;
    collectives<<<1, 80>>>(keys.data().get(), odd.data().get(), 45);
    cudaMalloc(&fresh, N * sizeof(int));
    int *input = argc > 1 ? fresh : keys.data().get();
    printf("%d %d %d %d\n", (int)sums[N - 1], odds, (int)odd[0], thrust::reduce(thrust::device, input, input + N));
    cudaFree(fresh);
}
