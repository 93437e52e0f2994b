// Ways for a program to go wrong, or to be awkward, chosen by the first letter of its argument.
#include <cstdio>
#include <thread>

__device__ volatile int limit = -1;
__device__ __noinline__ int deeper(int n) { return n == limit ? 0 : deeper(n + 1) * deeper(n + 2); }
__global__ void recurse(int *out) { *out = deeper(0); }
__global__ void count(int *out) { atomicAdd(out, 1); }

int main(int, char **argv) {
    int *device, host = 0;
    cudaMalloc(&device, sizeof host);
    cudaMemset(device, 0, sizeof host);
    puts("started");
    auto launch_many = [=] {
        for (int i = 0; i < 500; i++) count<<<2, 32>>>(device);
    };
    switch (*argv[1]) {
    case 't': {
        std::thread other(launch_many);
        launch_many();
        other.join();
        break;
    }
    case 'r': recurse<<<1, 1>>>(device); break;
    case 'p': return *(volatile int *)device;
    case 'b': count<<<1, 2048>>>(device); break;
    case 's': return 7;
    }
    cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\n", host);
}
