// Undefined values, and loads whose values are never used.
//
// case member: uninitialized error; | reads s[ | never written
// case shuffle: bad-mask error; | shuffles a value from lane | v = fmaxf
// case shuffle-copied: bad-mask error; | thread 4 shuffles a value from lane 20
// case division: division-by-zero warning; | p[0] / p[1] | is stored
// case uniform-division: division-by-zero warning; | divides an integer by zero
// case through-calls: uninitialized error; | edge[t] | decides a branch
// case printed: uninitialized error; | is printed
// case index: uninitialized error; | decides an address
// case unset-field: uninitialized error; | never written
// case short-fill: uninitialized error; | g[threadIdx.x] += 1
// case used-hoisted: race error; | total
// case split-array: race error; | race on halves
// case bit-fields: none
// case padding: none
// case unset-members: none
// case row-padding: none
// case spare-lanes: none
// case hoisted: none
// case widened: none
#include <cstdio>
#include <cstring>

#ifdef MENDED
constexpr bool mended = true;
#else
constexpr bool mended = false;
#endif

__global__ void member(int *g) {
    __shared__ int4 s[32];
    s[threadIdx.x].x = 1;
    if (mended) s[threadIdx.x].w = 2;
    __syncthreads();
    int4 v = s[31 - threadIdx.x];
    g[threadIdx.x] = v.x + v.w;
}

__global__ void row_max(int *out) {
    float v = -1.0f - threadIdx.x;
    for (int d = 8; d > 0; d /= 2)
        v = fmaxf(v, __shfl_sync(0x1fff, v, mended ? min(threadIdx.x + d, 12) : threadIdx.x + d));
    if (threadIdx.x == 0) *out = v;
}

__global__ void shuffle_copied(int *g) {
    int t = threadIdx.x;
    unsigned mask = __ballot_sync(~0u, t < 20);
    if (t >= 20) return;
    int far = __shfl_down_sync(mask, t, 16);
    if (!mended || t < 4 || t >= 16) g[t] = far;
}

__global__ void mean(int *p) { p[2] = mended && !p[1] ? 0 : p[0] / p[1]; }
__global__ void share(int *p, int total, int parts) { p[threadIdx.x] = total / parts; }

__device__ __noinline__ int twice(int v) { return 2 * v; }
__device__ __noinline__ void note(int *g) { g[threadIdx.x] = 1; }

__global__ void through_calls(int *g) {
    __shared__ int edge[32];
    int t = threadIdx.x;
    if (mended || t < 31) edge[t] = t;
    __syncthreads();
    int mine = *(volatile int *)&edge[t];
    if (twice(mine) > 10) note(g);
}

__global__ void printed(int *unwritten) { printf("%d\n", *unwritten); }
__global__ void gather(int *g, int *unwritten) { g[64] = g[*unwritten & 31]; }

struct Bits { int p : 5; unsigned q : 11, r : 16; };
__global__ void whole_bits(Bits *o) { Bits s = {(int)threadIdx.x, 9, 1}; o[threadIdx.x] = s; }
__global__ void some_bits(Bits *o) { o[threadIdx.x].p = 1; o[threadIdx.x].q = 2; }
__global__ void read_bits(Bits *o, int *g, bool all) { g[threadIdx.x] = o[threadIdx.x].q + (all ? o[threadIdx.x].r : 0); }

struct alignas(16) Padded { char tag; double value; };
__global__ void padded(Padded *o) {
    __shared__ Padded s[32];
    s[threadIdx.x].tag = 1, s[threadIdx.x].value = 2;
    __syncthreads();
    o[threadIdx.x] = s[31 - threadIdx.x];
}
__global__ void unpad(const Padded *in, int *g) { Padded p = in[threadIdx.x]; g[threadIdx.x] = p.tag + p.value; }

struct Hit { bool ok; float t; short id; double d; };
__device__ __noinline__ Hit probe(int i) {
    Hit h;
    h.ok = i & 1;
    if (h.ok) h.t = i, h.id = i, h.d = 2 * i;
    return h;
}
__global__ void probe_all(Hit *hits) { hits[threadIdx.x] = probe(threadIdx.x); }
__global__ void sum_hits(const Hit *hits, int *g) { Hit h = hits[threadIdx.x]; g[threadIdx.x] = h.ok ? h.t + h.id + h.d : 0; }

__global__ void bump(int *g) { g[threadIdx.x] += 1; }

// The upper lanes add what nothing wrote, but only lane 0's sum is used.
__global__ void spare_lanes(int *g) {
    __shared__ int sums[32];
    if (threadIdx.x < 8) sums[threadIdx.x] = g[threadIdx.x];
    __syncthreads();
    int v = sums[threadIdx.x];
    for (int d = 4; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x == 0) g[32] = v;
}

__global__ void leader_sum(const int *in, int n, int *out, int reader) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    for (int i = 0; i < n; i++)
        if (threadIdx.x == 0 || threadIdx.x == reader) total += in[i];
    __syncthreads();
    out[threadIdx.x] = total;
}

__global__ void hoisted(const int *in, int n, int *out) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    for (int i = 0; i < n; i++)
        if (threadIdx.x == 0) total += in[i];
    __syncthreads();
    out[threadIdx.x] = total;
}

__global__ void chosen(int *out, int k) {
    __shared__ int x, y;
    int t = threadIdx.x;
    if (t == 0) x = k;
    if (t == 40) y = k + 1;
    out[t] = t == 0 ? x * 3 + 1 : t == 40 ? y * 5 : 0;
}

__global__ void squared(float *out, int n) {
    __shared__ float scale[2];
    float sum = 0;
    if (threadIdx.x == 0) scale[0] = 2;
    for (int i = 0; i < n; i++)
        if (threadIdx.x == 0) sum += scale[0] * scale[0] * out[64 + i];
    out[threadIdx.x] = sum;
}

__global__ void split_array(int *out, int k) {
    __shared__ int halves[2];
    if (threadIdx.x == 0) halves[0] = k;
    if (mended) __syncthreads();
    out[threadIdx.x] = halves[0];
}

__global__ void widened(int a, int *out) {
    __shared__ int4 box;
    int t = threadIdx.x;
    if (t == 0) box.x = a, box.y = a + 1, box.z = a + 2;
    __syncthreads();
    if (t == 32) box.w = a + 3;
    int r = box.x + box.y * box.z;
    __syncthreads();
    out[t] = r + box.w;
}

int main(int, char **argv) {
    auto is = [&](const char *name) { return !strcmp(argv[1], name); };
    int *g, *fresh;
    cudaMalloc(&g, 1024), cudaMalloc(&fresh, 1024), cudaMemset(g, 0, 1024);
    if (is("member")) member<<<1, 32>>>(g);
    if (is("shuffle")) row_max<<<1, 13>>>(g);
    if (is("shuffle-copied")) shuffle_copied<<<1, 32>>>(g);
    if (is("division")) mean<<<1, 1>>>(g);
    if (is("uniform-division")) share<<<1, 32>>>(g, 12, mended);
    if (is("through-calls")) through_calls<<<1, 32>>>(g);
    if (is("printed")) printed<<<1, 1>>>(mended ? g : fresh);
    if (is("index")) gather<<<1, 1>>>(g, mended ? g : fresh);
    if (is("unset-field")) some_bits<<<1, 8>>>((Bits *)fresh), read_bits<<<1, 8>>>((Bits *)fresh, g, !mended);
    if (is("used-hoisted")) leader_sum<<<1, 64>>>(g, 3, g + 64, mended ? 0 : 40);
    if (is("split-array")) split_array<<<1, 64>>>(g, 3);
    if (is("bit-fields")) whole_bits<<<1, 8>>>((Bits *)fresh), some_bits<<<1, 8>>>((Bits *)fresh + 8);
    if (is("padding")) padded<<<1, 32>>>((Padded *)fresh), unpad<<<1, 32>>>((Padded *)fresh, g);
    if (is("unset-members")) probe_all<<<1, 32>>>((Hit *)fresh), sum_hits<<<1, 32>>>((Hit *)fresh, g);
    if (is("row-padding")) cudaMemset2D(fresh, 256, 0, 200, 3), bump<<<1, 192>>>(fresh);
    if (is("short-fill")) cudaMemset(fresh, 0, mended ? 1024 : 1020), bump<<<1, 256>>>(fresh);
    if (is("spare-lanes")) spare_lanes<<<1, 32>>>(g);
    if (is("hoisted")) hoisted<<<1, 64>>>(g, 3, g + 64), chosen<<<1, 64>>>(g, 2), squared<<<1, 64>>>((float *)g, 5);
    if (is("widened")) widened<<<1, 64>>>(1, g);
    cudaDeviceSynchronize();
    cudaFree(g), cudaFree(fresh);
}
