// Each kernel has one bug, which -DFIXED mends.
#ifdef FIXED
#define IF_FIXED(...) __VA_ARGS__
#define EITHER(buggy, fixed) fixed
#else
#define IF_FIXED(...)
#define EITHER(buggy, fixed) buggy
#endif
#define KERNEL(name) extern "C" __global__ void name(int *data)
#define T threadIdx.x

KERNEL(read_after_write) {
    __shared__ int s[64];
    s[T] = T;
    IF_FIXED(__syncthreads());
    data[T] = s[63 - T];
}

KERNEL(write_after_read) {
    __shared__ int s[64];
    s[T] = T;
    __syncthreads();
    int other = s[63 - T];
    IF_FIXED(__syncthreads());
    s[T] = other + 1;
    __syncthreads();
    data[T] = s[T ^ 1];
}

KERNEL(within_warp) {
    __shared__ int s[64];
    s[T] = T;
    IF_FIXED(__syncwarp());
    data[T] = s[T ^ 1];
}

KERNEL(half_warp_sync) {
    __shared__ int s[64];
    s[T] = T;
    __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
    data[T] = s[T ^ EITHER(16, 8)];
}

KERNEL(neighbouring_bytes) {
    __shared__ char s[65];
    s[T / EITHER(2, 1)] = T;
    __syncthreads();
    data[T] = s[31 - T / 2];
}

KERNEL(between_blocks) {
    if (T == 0) EITHER(data[0] += 1, atomicAdd(data, 1));
}

KERNEL(atomic_beside_read) {
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 1);
    IF_FIXED(__syncthreads());
    if (T == 63) data[blockIdx.x] = count;
}

KERNEL(block_scope) {
    EITHER(atomicAdd_block, atomicAdd)(data, 1);
}

KERNEL(last_block) {
    __shared__ bool is_last;
    data[64 + blockIdx.x * 64 + T] = T;
    EITHER(__threadfence_block(), __threadfence());
    __syncthreads();
    if (T == 0) is_last = atomicAdd(data, 1) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    IF_FIXED(if (T == 0) data[0] = 0);
    for (int block = 1; block <= gridDim.x; block++) data[512 + T] += data[64 * block + T];
}

KERNEL(lock) {
    if (T % 32) return;
    while (atomicCAS(data, 0, 1)) continue;
    __threadfence();
    data[1] += 1;
    IF_FIXED(__threadfence());
    atomicExch(data, 0);
}

KERNEL(lock_taken_carelessly) {
    if (T) return;
    while (atomicCAS(data, 0, 1)) continue;
    if (EITHER(blockIdx.x, true)) __threadfence();
    data[1] += 1;
    __threadfence();
    atomicExch(data, 0);
}

KERNEL(volatile_flag) {
    volatile int *flag = data;
    if (T == 0) {
        data[1] = 42;
        IF_FIXED(__threadfence());
        *flag = 1;
    } else if (T == 32) {
        while (!*flag) continue;
        __threadfence();
        data[2] = data[1];
    }
}

KERNEL(release_acquire) {
    if (T == 0) {
        data[1] = 42;
        asm volatile("st." EITHER("relaxed", "release") ".gpu.u32 [%0], 1;" ::"l"(data) : "memory");
    } else if (T == 32) {
        for (int seen = 0; !seen;) asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(data) : "memory");
        data[2] = data[1];
    }
}

KERNEL(producer_consumer) {
    __shared__ int s[32];
    if (T < 32) {
        IF_FIXED(s[T] = T);
        asm volatile("bar.arrive 1, 64;" ::: "memory");
        EITHER(s[T] = T, );
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        data[T] = s[T - 32];
    }
}

KERNEL(warp_synchronous) {
    __shared__ volatile int s[64];
    s[T] = T;
    __syncthreads();
    if (T >= 32) return;
    for (int step = 16; step; step /= 2) {
        int sum = s[T] + s[T + step];
        IF_FIXED(__syncwarp());
        s[T] = sum;
        IF_FIXED(__syncwarp());
    }
    if (T == 0) data[0] = s[0];
}

KERNEL(same_value) {
    if (EITHER(true, T == 0)) data[0] = 7;
}

KERNEL(uninitialized_shared) {
    __shared__ int s[65];
    s[T] = T;
    IF_FIXED(if (T == 0) s[64] = 0);
    __syncthreads();
    data[T] = s[T + 1];
}

KERNEL(uninitialized_local) {
    int own[16];
    for (int i = 0; i < data[0] + EITHER(15, 16); i++) own[i] = i * T;
    data[1 + T] = own[(data[0] + T) % 16] + 1;
}

KERNEL(uninitialized_heap) {
    if (T) return;
    int *volatile own = (int *)malloc(8);
    own[EITHER(0, 1)] = 1;
    data[0] = own[1] * 3;
    free(own);
}

struct Padded {
    char tag;
    double value;
    short last;
};

KERNEL(padding) {
    __shared__ Padded s[64];
    s[T].tag = 1, s[T].last = 2;
    IF_FIXED(s[T].value = T);
    __syncthreads();
    ((Padded *)data)[T] = s[63 - T];
    __syncthreads();
    data[512 + T] = s[T].value + 1;
}

KERNEL(into_next_array) {
    __shared__ int first[64], second[64];
    first[T + EITHER(1, 0)] = second[T] = T;
    __syncthreads();
    data[T] = first[63 - T] + second[63 - T];
}

KERNEL(trip_counts) {
    __shared__ int s[64];
    s[T] = 0;
    for (int i = 0; i < data[0] + 2 + EITHER(T / 32, 1); i++) {
        s[T] += i;
        __syncthreads();
    }
    data[1 + T] = s[T];
}

KERNEL(textbook) {
    if (T < EITHER(16, 64)) __syncthreads();
    data[T] = T;
}

KERNEL(wrong_count) {
    if (T < 32) asm volatile("bar.sync 1, 64;");
    else asm volatile("bar.arrive 1, " EITHER("32", "64") ";");
}

KERNEL(own_lane_missing) {
    data[T] = __ballot_sync(EITHER(0xffff, 0xffffffff), T % 3);
}

KERNEL(absent_lanes) {
    int value = T;
    if (T % 32 < 16) value = __shfl_down_sync(EITHER(0xffffffff, 0xffff), value, 1, 16);
    data[T] = value;
}

KERNEL(shuffle_for_barrier) {
    __shared__ int s[64];
    s[T] = T;
    int next = __shfl_xor_sync(0xffffffff, T, 1);
    IF_FIXED(__syncwarp());
    data[T] = s[next];
}

KERNEL(one_lane_polls) {
    volatile int *flag = data;
    if (T == 0) {
        data[1] = 42;
        __threadfence();
        *flag = 1;
    } else if (T >= 32) {
        int seen = 0;
        while (T == 32 && !(seen = *flag)) continue;
        __threadfence();
        IF_FIXED(seen = __shfl_sync(0xffffffff, seen, 0));
        data[T] = data[1] + seen;
    }
}
