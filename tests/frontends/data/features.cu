// What ordinary programs do, each checked against the host. Prints the line of any check that fails.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>
#include <cstdio>
#include <vector>

#define CHECK(condition) ((condition) || printf("line %d failed\n", __LINE__))
namespace cg = cooperative_groups;

__constant__ int weights[4];
__device__ int total;

struct Shape {
    __device__ virtual int size() const { return 1; }
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ explicit Square(int side) : side(side) {}
    __device__ int size() const override { return side * side; }
};
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void calls(int *out) {
    int t = threadIdx.x;
    Shape *shape = t % 2 ? new Square(t) : new Shape;
    out[t] = shape->size() + fibonacci(t % 8) * weights[t % 4];
    delete shape;
}

__global__ void warps(int *out) {
    int t = threadIdx.x, sum = t;
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    out[t] = sum + __popc(__ballot_sync(~0u, t % 3 == 0)) + __syncthreads_count(t < 5) + __popc(__match_any_sync(~0u, t / 4));
    atomicAdd(&total, cg::tiled_partition<8>(cg::this_thread_block()).shfl(t, 0));
}

__global__ void mathematics(float *out, float x) {
    out[0] = sinf(x), out[1] = expf(x), out[2] = powf(x, 2.5f), out[3] = log((double)x);
    out[4] = __half2float(__hmul(__float2half(x), __float2half(2)));
    printf("%5.2f|%-3d|%s|%llx\n", x, 7, "text", 1ull << 40);
}

__global__ void tensor(const half *a, float *c) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(left, a, 16), load_matrix_sync(right, a, 16), fill_fragment(sums, 1);
    mma_sync(sums, left, right, sums);
    store_matrix_sync(c, sums, 16, mem_row_major);
}

__global__ void sample(cudaTextureObject_t texture, float *out) { out[threadIdx.x] = tex2D<float>(texture, 1.0f + threadIdx.x, 0.5f); }

__global__ void whole_grid(int *out) {
    out[blockIdx.x] = blockIdx.x;
    cg::this_grid().sync();
    out[gridDim.x + blockIdx.x] = out[gridDim.x - 1 - blockIdx.x];
}

__global__ void stray(int *out) { out[1024] = 1; }

static void check_kernels(int *ints, float *floats) {
    const int host_weights[] = {1, 2, 3, 4}, FIBONACCI[] = {0, 1, 1, 2, 3, 5, 8, 13};
    cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights);
    calls<<<1, 32>>>(ints);
    cudaDeviceSynchronize();
    for (int t = 0; t < 32; t++) CHECK(ints[t] == (t % 2 ? t * t : 1) + FIBONACCI[t % 8] * (t % 4 + 1));
    int sum = 0;
    warps<<<1, 32>>>(ints);
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    CHECK(ints[9] == 496 + 11 + 5 + 4 && sum == 8 * (8 + 16 + 24));
    mathematics<<<1, 1>>>(floats, 1.5f);
    cudaDeviceSynchronize();
    const double expected[] = {sin(1.5), exp(1.5), pow(1.5, 2.5), log(1.5), 3};
    for (int i = 0; i < 5; i++) CHECK(fabs(floats[i] / expected[i] - 1) < 1e-6);
    for (int i = 0; i < 256; i++) ((half *)ints)[i] = __float2half(i / 16);
    tensor<<<1, 32>>>((half *)ints, floats);
    cudaDeviceSynchronize();
    CHECK(floats[3 * 16 + 5] == 1 + 16 * 3 * 5);
    void *arguments[] = {&ints};
    CHECK(cudaLaunchCooperativeKernel((void *)whole_grid, 4, 32, arguments) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
    CHECK(ints[4] == 3 && ints[7] == 0);
}

static void check_textures(float *floats) {
    const float texels[] = {0, 10, 20, 40};
    cudaChannelFormatDesc channel = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaTextureDesc description = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    cudaTextureObject_t texture;
    cudaMallocArray(&resource.res.array.array, &channel, 4, 1);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 16, 16, 1, cudaMemcpyHostToDevice);
    cudaCreateTextureObject(&texture, &resource, &description, nullptr);
    sample<<<1, 4>>>(texture, floats);
    cudaDeviceSynchronize();
    CHECK(floats[0] == 5 && floats[2] == 30 && floats[3] == 40);
}

__global__ void sample_both(cudaTextureObject_t flat, cudaTextureObject_t layered, float scale, float *differences) {
    float x = (threadIdx.x * 0.0913f - 2) * scale, y = (blockIdx.x * 0.371f - 2) * scale;
    float2 a = tex2D<float2>(flat, x, y), b = tex2DLayered<float2>(layered, x, y, 0);
    if (a.x != b.x || a.y != b.y || (blockIdx.x == 10 && threadIdx.x == 50 && a.y == 0)) atomicAdd(differences, 1);
}

// Flat textures have a faster path, which must agree with the general one.
static void check_flat_against_layered(float *differences) {
    unsigned char texels[2 * 7 * 7 * 2];
    for (unsigned i = 0; i < sizeof texels; i++) texels[i] = i * 73 % 251 + 1;
    cudaChannelFormatDesc channel = cudaCreateChannelDesc<uchar2>();
    for (int mode = 0; mode < 16; mode++) {
        cudaTextureObject_t textures[2];
        cudaTextureDesc description = {{cudaTextureAddressMode(mode % 4), cudaTextureAddressMode(mode % 4)},
                                       cudaTextureFilterMode(mode / 4 % 2), cudaReadModeNormalizedFloat};
        description.normalizedCoords = mode / 8;
        for (int layered = 0; layered < 2; layered++) {
            cudaResourceDesc resource = {cudaResourceTypeArray};
            cudaMemcpy3DParms copy = {};
            cudaMalloc3DArray(&copy.dstArray, &channel, make_cudaExtent(7, 7, 2 * layered), layered * cudaArrayLayered);
            copy.srcPtr = make_cudaPitchedPtr(texels, 14, 7, 7), copy.extent = make_cudaExtent(7, 7, 1 + layered);
            copy.kind = cudaMemcpyHostToDevice, resource.res.array.array = copy.dstArray;
            CHECK(!cudaMemcpy3D(&copy) && !cudaCreateTextureObject(&textures[layered], &resource, &description, nullptr));
        }
        *differences = 0;
        sample_both<<<32, 128>>>(textures[0], textures[1], mode / 8 ? 1 / 7.0f : 1, differences);
        CHECK(cudaDeviceSynchronize() == cudaSuccess && *differences == 0);
    }
}

static void check_streams_and_errors() {
    cudaStream_t stream;
    char *pitched, back[2][3] = {};
    size_t pitch;
    int called = 0;
    cudaStreamCreate(&stream);
    cudaMallocPitch(&pitched, &pitch, 3, 2);
    cudaMemset2DAsync(pitched, pitch, 9, 3, 2, stream);
    cudaMemcpy2DAsync(back, 3, pitched, pitch, 3, 2, cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, [](void *flag) { *(int *)flag = 1; }, &called);
    CHECK(cudaStreamSynchronize(stream) == cudaSuccess && called && back[1][2] == 9);
    CHECK(cudaMalloc(&pitched, 1ull << 50) == cudaErrorMemoryAllocation && cudaPeekAtLastError() == cudaErrorMemoryAllocation);
    CHECK(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
}

int main(int argc, char **) {
    int *ints;
    float *floats;
    cudaDeviceProp properties;
    cudaMallocManaged(&ints, 1024), cudaMallocManaged(&floats, 1024);
    CHECK(cudaGetDeviceProperties(&properties, 0) == cudaSuccess && properties.multiProcessorCount == 132);
    if (argc > 1) {
        stray<<<1, 1>>>(ints);
        CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress && cudaGetLastError() == cudaErrorIllegalAddress && cudaMalloc(&ints, 4) == cudaErrorIllegalAddress);
    } else {
        check_kernels(ints, floats);
        check_textures(floats);
        check_flat_against_layered(floats);
        check_streams_and_errors();
    }
    puts("done");
}
