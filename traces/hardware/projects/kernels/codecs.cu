// Hashing, compression and columns of data.
#include "../../common.h"

__device__ inline unsigned rotate(unsigned x, int bits) { return __funnelshift_l(x, x, bits); }

__device__ inline void quarter_round(unsigned &a, unsigned &b, unsigned &c, unsigned &d) {
    a += b, d = rotate(d ^ a, 16);
    c += d, b = rotate(b ^ c, 12);
    a += b, d = rotate(d ^ a, 8);
    c += d, b = rotate(b ^ c, 7);
}

// Encrypts with ChaCha20, a thread for each block of 64 bytes.
KERNEL chacha_stream(uint4 *text, const unsigned *__restrict__ start, int blocks) {
    int i = thread_index();
    if (i >= blocks) return;
    unsigned x[16];
    for (int k = 0; k < 16; k++) x[k] = start[k] + (k == 12 ? i : 0);
    for (int round = 0; round < 10; round++) {
        for (int k = 0; k < 4; k++) quarter_round(x[k], x[4 + k], x[8 + k], x[12 + k]);
        for (int k = 0; k < 4; k++)
            quarter_round(x[k], x[4 + (k + 1) % 4], x[8 + (k + 2) % 4], x[12 + (k + 3) % 4]);
    }
    for (int k = 0; k < 16; k++) x[k] += start[k] + (k == 12 ? i : 0);
    for (int k = 0; k < 4; k++) {
        uint4 t = text[4 * i + k];
        text[4 * i + k] = {t.x ^ x[4 * k], t.y ^ x[4 * k + 1], t.z ^ x[4 * k + 2], t.w ^ x[4 * k + 3]};
    }
}

// The CRC-32 of packets of varying length, from a table that each block builds.
KERNEL packet_crc(const unsigned *packets, const unsigned char *lengths, unsigned *sums, int n, int stride) {
    __shared__ unsigned table[256];
    unsigned entry = threadIdx.x;
    for (int bit = 0; bit < 8; bit++) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
    table[threadIdx.x] = entry;
    __syncthreads();
    int i = thread_index();
    if (i >= n) return;
    unsigned crc = ~0u;
    for (int w = 0; w < 16 + lengths[i] % (stride - 15); w++) {
        crc ^= packets[i * stride + w];
        for (int b = 0; b < 4; b++) crc = table[crc & 255] ^ crc >> 8;
    }
    sums[i] = ~crc;
}

// LZSS: finds the longest match of each position in a shared window, over an alphabet of four letters.
KERNEL longest_match(const unsigned char *text, unsigned short *matches, int window) {
    __shared__ unsigned char buffer[512];
    for (int i = threadIdx.x; i < 512; i += blockDim.x) buffer[i] = text[blockIdx.x * 256 + i] & 3;
    __syncthreads();
    int here = 224 + threadIdx.x, best = 0, distance = 0;
    for (int back = 1; back <= window; back++) {
        int length = 0;
        while (length < 18 && buffer[here + length] == buffer[here - back + length]) length++;
        if (length > best) best = length, distance = back;
    }
    matches[thread_index()] = best >= 3 ? distance << 4 | (best - 3) : 0;
}

// Packs Elias gamma codes: a scan of their lengths gives each its place in the block's shared bits.
KERNEL pack_gamma_codes(const unsigned char *symbols, unsigned *packed, int *sizes) {
    __shared__ unsigned bits[144], warp_bits[8];
    int t = threadIdx.x, lane = t % 32;
    unsigned raw = symbols[thread_index()], code = (raw >> raw % 8) + 1;
    int length = 63 - 2 * __clz(code), end = length;
    if (t < 144) bits[t] = 0;
    for (int step = 1; step < 32; step *= 2) {
        int before = __shfl_up_sync(ALL_LANES, end, step);
        if (lane >= step) end += before;
    }
    if (lane == 31) warp_bits[t / 32] = end;
    __syncthreads();
    for (int w = 0; w < t / 32; w++) end += warp_bits[w];
    int start = end - length;
    unsigned long long placed = (unsigned long long)code << (64 - length - start % 32);
    atomicOr(&bits[start / 32], (unsigned)(placed >> 32));
    if ((unsigned)placed) atomicOr(&bits[start / 32 + 1], (unsigned)placed);
    __syncthreads();
    if (t < 144) packed[blockIdx.x * 144 + t] = bits[t];
    if (t == 255) sizes[blockIdx.x] = end;
}

// Casts 64-bit integers to strings in any base, with a validity mask by ballot.
KERNEL integers_to_strings(const long long *values, char *chars, unsigned char *lengths, unsigned *valid,
                           int base) {
    int row = thread_index(), count = 0;
    long long value = values[row] >> (values[row] & 63);
    unsigned present = __ballot_sync(ALL_LANES, value != 0);
    if (row % 32 == 0) valid[row / 32] = present;
    char digits[24], *out = chars + row * 24;
    for (unsigned long long rest = llabs(value); rest && count < 23; rest /= base)
        digits[count++] = '0' + rest % base;
    if (value < 0) digits[count++] = '-';
    lengths[row] = count;
    while (count) *out++ = digits[--count];
}

// Scatters rows to hash partitions. Lanes that share a partition reserve their places together.
KERNEL hash_partition(const unsigned long long *keys, unsigned long long *out, unsigned *cursors, int n,
                      unsigned partitions, unsigned capacity) {
    int lane = threadIdx.x % 32;
    for (int i = thread_index(); i < n; i += thread_count()) {
        unsigned long long key = keys[i], hash = (key ^ key >> 31) * 0x9e3779b97f4a7c15;
        unsigned part = (unsigned)(hash >> 32) % partitions, peers = __match_any_sync(ALL_LANES, part);
        int leader = __ffs(peers) - 1;
        unsigned first = lane == leader ? atomicAdd(&cursors[part * 32], __popc(peers)) : 0;
        unsigned place = __shfl_sync(ALL_LANES, first, leader) + __popc(peers & ((1u << lane) - 1));
        out[part * capacity + min(place, capacity - 1)] = key;
    }
}

// A HyperLogLog sketch of distinct keys, in shared memory and then merged.
KERNEL hyperloglog(const unsigned long long *__restrict__ keys, int *sketch, int n) {
    __shared__ int ranks[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) ranks[i] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += thread_count()) {
        unsigned long long hash = keys[i];
        for (int round = 0; round < 2; round++) hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
        atomicMax(&ranks[hash >> 54], __clzll(hash << 10 | 512) + 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) atomicMax(&sketch[i], ranks[i]);
}

__constant__ short ADPCM_STEP[16] = {7,   12,   21,   37,   66,   118,   209,   371,
                                     658, 1166, 2066, 3660, 6484, 11487, 20350, 32767};
__constant__ signed char ADPCM_ADJUST[8] = {-1, -1, -1, -1, 1, 1, 2, 3};

// Decodes frames of 4-bit adaptive differential audio, a thread for each frame.
KERNEL adpcm_decode(const unsigned char *codes, short *samples, int frames, int length) {
    int frame = thread_index(), sample = 0, index = 0;
    if (frame >= frames) return;
    for (int i = frame * length; i < (frame + 1) * length; i++) {
        int code = codes[i / 2] >> i % 2 * 4 & 15, change = ADPCM_STEP[index] * (2 * (code & 7) + 1) >> 3;
        sample = min(max(code & 8 ? sample - change : sample + change, -32768), 32767);
        index = clamp(index + ADPCM_ADJUST[code & 7], 16);
        samples[i] = sample;
    }
}
