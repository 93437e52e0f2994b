// Two equal products cancel only if both are rounded. An H100 prints "-0.0311279 -0.0311279", and "0 0"
// with -fmad=false or -G. The second is in inline assembly, which only ptxas can fuse.
#include <cstdio>

__global__ void determinant(float *out, float a, float b, float c, float d) {
    out[0] = a * b - c * d;
    asm("{ .reg .f32 p, q; mul.f32 p, %1, %2; mul.f32 q, %3, %4; sub.f32 %0, p, q; }"
        : "=f"(out[1])
        : "f"(a), "f"(b), "f"(c), "f"(d));
}

int main() {
    float *out;
    cudaMallocManaged(&out, 2 * sizeof(float));
    determinant<<<1, 1>>>(out, 311.7291f, 1900.f, 311.7291f, 1900.f);
    cudaDeviceSynchronize();
    printf("%g %g\n", out[0], out[1]);
    cudaFree(out);
}
