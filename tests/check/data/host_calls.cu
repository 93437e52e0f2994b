// Failed calls that nobody notices, and bad copies and frees. Each is placed on the host's line.
//
// case device: api-error error; | host_calls.cu:44: | cudaSetDevice returned cudaErrorInvalidDevice | Nothing reads
// case memory: api-error error; | cudaMalloc(&big, 1ull << 40); | cudaErrorMemoryAllocation
// case loop: api-error error; | cudaSetDevice(i);
// case helper: api-error error; | void choose
// case both: api-error error;api-error error;
// case tested: none
// case returned: none
// case asked: none
// case peeked: none
// case handled: api-error note; | cudaErrorMemoryAllocation
// case twice: bad-free error; | MISTAKE(cudaFree(d));
// case leak: leak warning; | cudaMalloc(&kept
// case overlap: bad-copy error; | overlap: they start 4 bytes apart, and 256 are copied
// case columns: none
// case malloc: bad-copy error; | the destination, a block from malloc or new, has room | not 4096
// case middle: bad-copy error; | the source, a block from malloc or new, has room
// case large: bad-copy error; | the source, a block from malloc or new, has room
// case static: bad-copy error; | a static array or variable, has room for at most 396 bytes, not 400
// case local: bad-copy error; | a local array or variable | not 4096
// case pinned: bad-copy error; | the destination has room for 400 bytes, not 404
// case managed: bad-copy error; | the source has room for 400 bytes, not 404
#include <cstdio>
#include <cstdlib>
#include <cstring>
#ifdef MENDED
#define MISTAKE(...)
#define EITHER(wrong, right) right
#else
#define MISTAKE(...) __VA_ARGS__
#define EITHER(wrong, right) wrong
#endif
#define CASE(name) if (!strcmp(argv[1], name))

__attribute__((noinline)) void choose(int device) { cudaSetDevice(device); }
__attribute__((noinline)) cudaError_t try_device(int device) { return cudaSetDevice(device); }
int table[100], after_table[100];

int main(int, char **argv) {
    int *d, *big, *kept, *h;
    cudaMalloc(&d, 1 << 22);
    cudaMemset(d, 0, 1 << 22);
    CASE("device") cudaSetDevice(EITHER(1, 0));
    CASE("memory") { MISTAKE(cudaMalloc(&big, 1ull << 40);) }
    CASE("loop") for (int i = 0; i < EITHER(4, 1); i++) cudaSetDevice(i);
    CASE("helper") choose(EITHER(1, 0));
    CASE("both") { MISTAKE(cudaSetDevice(1); cudaMalloc(&big, 1ull << 40);) }
    CASE("tested") if (cudaSetDevice(1) != cudaSuccess) puts("one GPU");
    CASE("returned") printf("%d\n", try_device(1));
    CASE("asked") choose(1), puts(cudaGetErrorName(cudaGetLastError()));
    CASE("peeked") choose(1), puts(cudaGetErrorName(cudaPeekAtLastError()));
    CASE("handled") { MISTAKE(if (cudaMalloc(&big, 1ull << 40)) puts("too large");) }
    CASE("leak") {
        cudaMalloc(&kept, 4);
        EITHER(, cudaFree(kept));
    }

    CASE("overlap") cudaMemcpy(d + EITHER(1, 64), d, 256, cudaMemcpyDeviceToDevice);
    CASE("columns") cudaMemcpy2D(d + 8, 64, d, 64, 32, 10, cudaMemcpyDeviceToDevice);
    CASE("malloc") cudaMemcpy(malloc(EITHER(1024, 4096)), d, 4096, cudaMemcpyDeviceToHost);
    CASE("middle") cudaMemcpy(d, new int[100]() + 50, EITHER(400, 200), cudaMemcpyHostToDevice);
    CASE("large") cudaMemcpy(d, calloc(1 << 20, EITHER(1, 4)), 4 << 20, cudaMemcpyHostToDevice);
    CASE("static") cudaMemcpy(table + EITHER(1, 0), d, sizeof table, cudaMemcpyDeviceToHost);
    CASE("local") {
        int local[EITHER(256, 1024)];
        cudaMemcpy(local, d, 4096, cudaMemcpyDeviceToHost);
    }
    CASE("pinned") {
        cudaMallocHost(&h, 400);
        cudaMemcpy(h, d, EITHER(404, 400), cudaMemcpyDeviceToHost);
        cudaFreeHost(h);
    }
    CASE("managed") {
        cudaMallocManaged(&h, 400);
        cudaMemcpy(d, h, EITHER(404, 400), cudaMemcpyDefault);
        cudaFree(h);
    }
    cudaFree(d);
    CASE("twice") { MISTAKE(cudaFree(d)); }
}
