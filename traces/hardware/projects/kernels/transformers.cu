// The layers of language and vision models.
#include "../../common.h"

#include <cuda_fp16.h>

// Quantises weights to blocks of 32 bytes with a half-precision scale, a warp for each block.
KERNEL quantize_blocks(const float *__restrict__ x, unsigned char *__restrict__ blocks, int n) {
    for (int i = thread_index(); i < n; i += thread_count()) {
        float value = x[i] - 0.5f, largest = fabsf(value);
        for (int mask = 16; mask; mask /= 2)
            largest = fmaxf(largest, __shfl_xor_sync(ALL_LANES, largest, mask));
        float scale = largest / 127;
        unsigned char *block = blocks + i / 32 * 34;
        block[2 + i % 32] = largest == 0 ? 0 : (signed char)roundf(value / scale);
        if (i % 32 == 0) *(half *)block = __float2half(scale);
    }
}

// The backward pass of token and position embeddings. Small tokens are the commonest.
KERNEL encoder_backward(float *token_grad, float *position_grad, const float *grad, const float *tokens,
                        int length, int channels, int vocabulary) {
    int i = thread_index(), row = i / channels, c = i % channels;
    float u = tokens[row];
    int token = min((int)(u * u * u * u * vocabulary), vocabulary - 1);
    atomicAdd(&token_grad[token * channels + c], grad[i]);
    atomicAdd(&position_grad[row % length * channels + c], grad[i]);
}

// The selective scan of a state-space layer: a thread carries the 16 states of one channel.
KERNEL selective_scan(const half *__restrict__ u, const half *__restrict__ delta, const float *__restrict__ A,
                      const float *__restrict__ B, const float *__restrict__ C, half *__restrict__ y,
                      int length, int channels) {
    int c = thread_index();
    float a[16], h[16] = {};
    for (int s = 0; s < 16; s++) a[s] = -expf(A[c * 16 + s]);
    for (int t = blockIdx.y * length; t < (blockIdx.y + 1) * length; t++) {
        float x = u[t * channels + c], dt = log1pf(expf(delta[t * channels + c])), sum = 0;
        for (int s = 0; s < 16; s++) {
            h[s] = h[s] * exp2f(dt * a[s]) + dt * x * B[t * 16 + s];
            sum += h[s] * C[t * 16 + s];
        }
        y[t * channels + c] = sum;
    }
}

// A pointwise convolution in half2, with four pixels by eight channels in each thread's registers.
KERNEL pointwise_half2(const half *__restrict__ x, const uint4 *__restrict__ weights, uint4 *__restrict__ y,
                       int inputs) {
    int group = threadIdx.x, pixel = (blockIdx.x * blockDim.y + threadIdx.y) * 4;
    __align__(16) half2 sum[4][4];
    for (int i = 0; i < 16; i++) sum[i / 4][i % 4] = __float2half2_rn(0);
    for (int k = 0; k < inputs; k += 2) {
        uint4 even = weights[k * blockDim.x + group], odd = weights[(k + 1) * blockDim.x + group];
        for (int p = 0; p < 4; p++) {
            half2 v = *(const half2 *)&x[(pixel + p) * inputs + k];
            for (int j = 0; j < 4; j++) {
                sum[p][j] = __hfma2(__low2half2(v), ((half2 *)&even)[j], sum[p][j]);
                sum[p][j] = __hfma2(__high2half2(v), ((half2 *)&odd)[j], sum[p][j]);
            }
        }
    }
    for (int p = 0; p < 4; p++) {
        for (int j = 0; j < 4; j++) sum[p][j] = __hmax2(sum[p][j], __float2half2_rn(0));
        y[(pixel + p) * blockDim.x + group] = *(uint4 *)sum[p];
    }
}

// Non-maximum suppression: a thread marks which of 64 boxes overlap its own.
KERNEL suppress_boxes(const float4 *boxes, unsigned long long *masks, float threshold) {
    __shared__ float4 others[64];
    if (blockIdx.x < blockIdx.y) return;
    others[threadIdx.x] = boxes[thread_index()];
    __syncthreads();
    int i = blockIdx.y * 64 + threadIdx.x;
    float4 a = boxes[i];
    unsigned long long mask = 0;
    for (int j = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; j < 64; j++) {
        float4 b = others[j];
        float width = fmaxf(fminf(a.x + a.z, b.x + b.z) - fmaxf(a.x, b.x), 0);
        float common = width * fmaxf(fminf(a.y + a.w, b.y + b.w) - fmaxf(a.y, b.y), 0);
        if (common / (a.z * a.w + b.z * b.w - common) > threshold) mask |= 1ull << j;
    }
    masks[i * gridDim.x + blockIdx.x] = mask;
}

// Makes a permuted tensor contiguous, with 64-bit indices: batch, time, head to batch, head, time.
KERNEL permute_heads(const half *in, half *out, long long count, long long heads, long long length,
                     long long width) {
    for (long long i = thread_index(); i < count; i += thread_count()) {
        long long d = i % width, t = i / width % length, h = i / (width * length) % heads;
        long long batch = i / (width * length * heads);
        out[i] = in[((batch * length + t) * heads + h) * width + d];
    }
}
