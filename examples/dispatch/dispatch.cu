// What does it cost to pass a reduction its operator? One kernel body finds a sum and a maximum, and gets the
// operator in five ways. The answers are the same, and the report has a row for each way.
//
//     warpsim run examples/dispatch/dispatch.cu [-- ELEMENTS]
#include <cfloat>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BLOCKS = 64, THREADS = 256;
constexpr int DEFAULT_ELEMENTS = 1 << 20, MOST_ELEMENTS = 1 << 24; // a float counts exactly up to 2^24

struct Problem {
    const float *values;
    int count;
    float neutral;
    float *result; // starts as the neutral value
};

// No atomic instruction takes an operator, so retry until no other block has come in between.
template <class Combine> __device__ void combine_atomically(float *result, float value, Combine combine) {
    int *word = (int *)result, seen = *(volatile int *)word, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(word, assumed, __float_as_int(combine(__int_as_float(assumed), value)));
    } while (seen != assumed);
}

template <class Combine> __device__ void reduce(const Problem &problem, Combine combine) {
    extern __shared__ float partial[];
    unsigned tid = threadIdx.x;
    float mine = problem.neutral;
    for (int i = blockIdx.x * blockDim.x + tid; i < problem.count; i += gridDim.x * blockDim.x)
        mine = combine(mine, problem.values[i]);
    partial[tid] = mine;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (tid < half) partial[tid] = combine(partial[tid], partial[tid + half]);
        __syncthreads();
    }
    if (tid == 0) combine_atomically(problem.result, partial[0], combine);
}

// Plain: a kernel for each operator, with the operator written in place.
__global__ void plain_add(Problem problem) {
    reduce(problem, [](float x, float y) { return x + y; });
}
__global__ void plain_max(Problem problem) {
    reduce(problem, [](float x, float y) { return fmaxf(x, y); });
}

// Generic: the operator is a type, so the compiler makes the same code from one kernel.
struct Add {
    __device__ static float apply(float x, float y) { return x + y; }
};
struct Max {
    __device__ static float apply(float x, float y) { return fmaxf(x, y); }
};
template <class Operator> __global__ void generic(Problem problem) {
    reduce(problem, [](float x, float y) { return Operator::apply(x, y); });
}

// The rest learn the operator only as they run, from one of these.
struct Combiner {
    float (*function)(float, float);
    __device__ virtual float apply(float x, float y) const = 0;
};
template <class Operator> struct CombinerFor : Combiner {
    __device__ CombinerFor() { function = Operator::apply; }
    __device__ float apply(float x, float y) const override { return Operator::apply(x, y); }
};
__device__ Combiner *combiner;
template <class Operator> __global__ void create_combiner() { combiner = new CombinerFor<Operator>; }
template <class Operator> __global__ void delete_combiner() { delete (CombinerFor<Operator> *)combiner; }

// Each step is a call, through a pointer that stays in a register.
__global__ void cached_pointer(Problem problem) { reduce(problem, combiner->function); }

// Each step loads the object's table, and the function from that.
__global__ void virtual_call(Problem problem) {
    const Combiner *object = combiner;
    reduce(problem, [object](float x, float y) { return object->apply(x, y); });
}

// Each step finds the object and its pointer afresh, and may not even use a cache for that.
__global__ void reloaded_pointer(Problem problem) {
    reduce(problem,
           [](float x, float y) { return (*(volatile Combiner *volatile *)&combiner)->function(x, y); });
}

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "dispatch: %s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

typedef void (*Kernel)(Problem);

static float solve(Kernel kernel, const Problem &problem) {
    float result = problem.neutral;
    check(cudaMemcpy(problem.result, &result, sizeof result, cudaMemcpyHostToDevice));
    kernel<<<BLOCKS, THREADS, THREADS * sizeof(float)>>>(problem);
    check(cudaGetLastError());
    check(cudaMemcpy(&result, problem.result, sizeof result, cudaMemcpyDeviceToHost));
    return result;
}

template <class Operator>
bool solve_five_ways(const char *title, Kernel plain, Problem problem, float expected) {
    const struct {
        const char *name;
        Kernel kernel;
    } ways[] = {{"plain", plain},
                {"generic", generic<Operator>},
                {"cached pointer", cached_pointer},
                {"virtual call", virtual_call},
                {"reloaded pointer", reloaded_pointer}};
    bool all_right = true;
    create_combiner<Operator><<<1, 1>>>();
    for (const auto &way : ways) {
        float result = solve(way.kernel, problem);
        printf("%s  %-16s  %.0f%s\n", title, way.name, result, result == expected ? "" : "  WRONG");
        all_right &= result == expected;
    }
    delete_combiner<Operator><<<1, 1>>>();
    return all_right;
}

int main(int argc, char **argv) {
    char *end = nullptr;
    long count = argc > 1 ? strtol(argv[1], &end, 10) : DEFAULT_ELEMENTS;
    if (count < 1 || count > MOST_ELEMENTS || (end && *end)) {
        fprintf(stderr, "dispatch: the number of elements is from 1 to %d\n", MOST_ELEMENTS);
        return EXIT_FAILURE;
    }
    // Small whole numbers, so that the sum is the same in any order, and one peak.
    std::vector<float> values(count);
    float sum = 0, peak = 1000;
    for (long i = 0; i < count; i++) sum += values[i] = i == count / 3 ? peak : i % 2;

    float *on_device, *result;
    check(cudaMalloc(&on_device, count * sizeof(float)));
    check(cudaMalloc(&result, sizeof(float)));
    check(cudaMemcpy(on_device, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
    bool all_right = solve_five_ways<Add>("add", plain_add, {on_device, (int)count, 0, result}, sum);
    all_right &= solve_five_ways<Max>("max", plain_max, {on_device, (int)count, -FLT_MAX, result}, peak);
    check(cudaFree(on_device));
    check(cudaFree(result));
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
