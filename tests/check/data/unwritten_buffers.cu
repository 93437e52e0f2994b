// Device memory that is copied back, and managed memory that is read, though nothing wrote it.
//
// case grid: uninitialized warning; | fetches 36 elements that nothing wrote: 64-99 of the 100 copied | cudaMemcpy(h, d
// case last: uninitialized warning; | fetches 1 element that nothing wrote: 99 of the 100 copied
// case padding: none
// case rows: none
// case pitched: uninitialized warning; | fetches 100 elements that nothing wrote
// case managed: uninitialized error; | never written
// case sum: uninitialized error; | never written
// case produced: none
// case handed: waits-for-host note;
#include <cstdio>
#include <cstring>
#ifdef MENDED
#define EITHER(wrong, right) right
#else
#define EITHER(wrong, right) wrong
#endif
#define CASE(name) if (!strcmp(argv[1], name))

struct Padded {
    char tag;
    double value;
    int count;
};
struct Large {
    double bins[20];
    int count;
};
struct alignas(16) Point {
    float x, y, z;
};

__global__ void ones(int *p, int n, int pitch = 0) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) p[blockIdx.y * pitch + i] = 1;
}
__global__ void members(Padded *padded, Large *large, Point *points) {
    int t = threadIdx.x;
    padded[t].tag = 1, padded[t].value = t, padded[t].count = t;
    points[t].x = points[t].y = points[t].z = t;
    large->bins[t] = t;
    if (t == 0) large->count = 20;
}
__global__ void twice(int *p) { p[threadIdx.x] *= 2; }
__global__ void add(int *sum) { atomicAdd(sum, threadIdx.x); }
__global__ void await(volatile int *flag, volatile int *p) {
    while (!*flag) {}
    __threadfence_system();
    p[1] = p[0] + 1;
}

int main(int, char **argv) {
    static int h[1024];
    int *d, *m, *flag;
    size_t pitch;
    cudaMalloc(&d, sizeof h);
    cudaMallocManaged(&m, 400);
    cudaMallocManaged(&flag, 4);
    CASE("grid") {
        ones<<<EITHER(100, 100 + 63) / 64, 64>>>(d, 100);
        cudaMemcpy(h, d, 400, cudaMemcpyDeviceToHost);
    }
    CASE("last") for (int n = 100; n < 103; n++) {
        ones<<<1, 128>>>(d, EITHER(n - 1, n));
        cudaMemcpy(h, d, 4 * n, cudaMemcpyDeviceToHost);
    }
    CASE("padding") {
        Large *large;
        Point *points;
        cudaMalloc(&large, sizeof *large);
        cudaMalloc(&points, 20 * sizeof *points);
        members<<<1, 20>>>((Padded *)d, large, points);
        for (int n = 1; n <= 20; n++) {
            cudaMemcpy(h, d, n * sizeof(Padded), cudaMemcpyDeviceToHost);
            cudaMemcpy(h, points, n * sizeof(Point), cudaMemcpyDeviceToHost);
        }
        cudaMemcpy(h, large, sizeof *large, cudaMemcpyDeviceToHost);
        cudaFree(large);
        cudaFree(points);
    }
    CASE("rows") {
        ones<<<dim3(1, 8), 128>>>(d, 100, 128);
        cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
        cudaMemcpy2D(h, 400, d, 512, 400, 8, cudaMemcpyDeviceToHost);
    }
    CASE("pitched") {
        cudaFree(d);
        cudaMallocPitch(&d, &pitch, 400, 4);
        ones<<<dim3(1, EITHER(3, 4)), 128>>>(d, 100, pitch / 4);
        cudaMemcpy(h, d, 4 * pitch, cudaMemcpyDeviceToHost);
    }
    CASE("managed") {
        EITHER(, memset(m, 0, 400));
        twice<<<1, 100>>>(m);
    }
    CASE("sum") {
        EITHER(, *m = 0);
        add<<<1, 32>>>(m);
    }
    CASE("produced") {
        ones<<<1, 50>>>(m, 50);
        cudaDeviceSynchronize();
        memset(m + 50, 0, 200);
        twice<<<1, 100>>>(m);
    }
    CASE("handed") {
        *flag = 0;
#ifndef MENDED // correct, but it has a note
        await<<<1, 1>>>(flag, m);
#endif
        *(volatile int *)m = 0;
        __sync_synchronize();
        *(volatile int *)flag = 1;
    }
    cudaDeviceSynchronize();
    cudaFree(d);
    cudaFree(m);
    cudaFree(flag);
}
