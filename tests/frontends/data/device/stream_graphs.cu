// Generates work for streams of every kind from a seed, and checks that it runs in the order that the manual gives.
// Arguments: the first seed, and how many. Each operation has a row of a table. It copies every row's `done` flag
// into its own row and then sets its own flag, so the table shows what had finished when each ran.
#include <cuda_runtime.h>

#include <random>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vector>

enum { MOST = 64, LEGACY = 0, BLOCKING = 4, STREAMS = 6, HELPERS = 3, EVENTS = 3 };
typedef uint64_t Set; // of operations

struct Row {
    volatile int saw[MOST], done;
};

struct Table {
    Row rows[MOST + 1]; // the last is always done, so that a copy of all the flags sets the copy's own
};

static Table *table;
static volatile int *gate; // closed while work is being enqueued

__host__ __device__ void look(Table *table, int self) {
    for (int i = 0; i <= MOST; i++) (&table->rows[self].saw[0])[i] = table->rows[i].done;
}

__global__ void kernel(Table *table, int self, volatile int *gate) {
    while (gate && !*gate) continue;
    look(table, self);
}

static void CUDART_CB host_function(void *self) {
    while ((intptr_t)self % 2 && !*gate) usleep(50);
    look(table, (int)(intptr_t)self);
}

#define MUST(call) ((call) == cudaSuccess || (printf("line %d: %s\n", __LINE__, cudaGetErrorName(cudaGetLastError())), exit(1), 0))

// Beside each stream and event is the model: the operations that come before whatever follows it.
struct Stream {
    cudaStream_t handle;
    Set before;
};

struct Event {
    cudaEvent_t handle;
    Set before;
};

struct Program {
    std::mt19937 random;
    Stream streams[STREAMS + HELPERS] = {{cudaStreamLegacy}, {cudaStreamPerThread}};
    Event events[EVENTS + 1] = {}; // the last is for captures
    std::vector<Set> before;       // by operation
    Set blind = 0;                 // fills, which see nothing
    int pairs = 0, broken = 0;

    int below(int count) { return (int)(random() % count); }

    void create(int s) {
        MUST(cudaStreamCreateWithPriority(&streams[s].handle, s < BLOCKING ? cudaStreamDefault : cudaStreamNonBlocking, -below(3)));
        streams[s].before = 0;
    }

    // The legacy stream and the blocking streams wait for each other.
    Stream &use(int s) {
        for (int other = 0; other < BLOCKING && s < BLOCKING; other++)
            if (s == LEGACY || other == LEGACY) streams[s].before |= streams[other].before;
        return streams[s];
    }

    int add(Set &earlier) {
        before.push_back(earlier);
        earlier |= Set(1) << (before.size() - 1);
        return (int)before.size() - 1;
    }

    void operation(Stream &stream) {
        int self = add(stream.before), kind = below(5);
        Row *row = &table->rows[self];
        if (kind < 2) kernel<<<1, 1, 0, stream.handle>>>(table, self, kind ? gate : NULL), MUST(cudaPeekAtLastError());
        if (kind == 2) MUST(cudaLaunchHostFunc(stream.handle, host_function, (void *)(intptr_t)self));
        if (kind == 3) MUST(cudaMemcpy2DAsync(row, 4, (int *)&table->rows[0].done, sizeof(Row), 4, MOST + 1, cudaMemcpyDefault, stream.handle));
        if (kind == 4) blind |= Set(1) << self, MUST(cudaMemsetAsync((int *)&row->done, 1, 4, stream.handle));
    }

    void record(Event &event, Stream &stream) {
        MUST(cudaEventRecord(event.handle, stream.handle));
        event.before = stream.before;
    }

    void wait(Stream &stream, Event &event) {
        MUST(cudaStreamWaitEvent(stream.handle, event.handle, 0));
        stream.before |= event.before;
    }

    void follow(Stream &later, Stream &earlier) { record(events[EVENTS], earlier), wait(later, events[EVENTS]); }

    cudaGraph_t captured(Set &earlier) {
        Stream *helpers = &streams[STREAMS];
        cudaGraph_t graph;
        for (int h = 0; h < HELPERS; h++) helpers[h].before = earlier;
        MUST(cudaStreamBeginCapture(helpers[0].handle, cudaStreamCaptureModeGlobal));
        for (int h = 1; h < HELPERS; h++) follow(helpers[h], helpers[0]);
        for (int i = 0; i < 4; i++) {
            Stream &stream = helpers[below(HELPERS)];
            if (below(2)) follow(stream, helpers[below(HELPERS)]);
            operation(stream);
        }
        for (int h = 1; h < HELPERS; h++) follow(helpers[0], helpers[h]);
        MUST(cudaStreamEndCapture(helpers[0].handle, &graph));
        earlier = helpers[0].before;
        return graph;
    }

    // Its first node may be a child graph.
    cudaGraph_t built(Set &earlier) {
        cudaGraph_t graph;
        cudaGraphNode_t nodes[4];
        Set start = earlier, through[4];
        MUST(cudaGraphCreate(&graph, 0));
        for (int n = 0; n < 4; n++) {
            std::vector<cudaGraphNode_t> after;
            through[n] = start;
            for (int other = 0; other < n; other++)
                if (below(2)) after.push_back(nodes[other]), through[n] |= through[other];
            if (!n && below(2)) {
                cudaGraph_t child = captured(through[n]);
                MUST(cudaGraphAddChildGraphNode(&nodes[n], graph, NULL, 0, child)), MUST(cudaGraphDestroy(child));
            } else if (!below(4)) {
                MUST(cudaGraphAddEmptyNode(&nodes[n], graph, after.data(), after.size()));
            } else {
                int self = add(through[n]);
                volatile int *held = below(2) ? gate : NULL;
                void *arguments[] = {&table, &self, &held};
                cudaKernelNodeParams launch = {(void *)kernel, 1, 1, 0, arguments};
                MUST(cudaGraphAddKernelNode(&nodes[n], graph, after.data(), after.size(), &launch));
            }
            earlier |= through[n];
        }
        return graph;
    }

    void launch_graph(Stream &stream) {
        cudaGraph_t graph = below(2) ? captured(stream.before) : built(stream.before);
        cudaGraphExec_t ready;
        MUST(cudaGraphInstantiate(&ready, graph, 0)), MUST(cudaGraphLaunch(ready, stream.handle));
        MUST(cudaGraphExecDestroy(ready)), MUST(cudaGraphDestroy(graph));
    }

    void step() {
        int s = below(STREAMS), choice = below(12);
        if (choice < 6) operation(use(s));
        else if (choice < 8) record(events[below(EVENTS)], use(s));
        else if (choice < 10) wait(use(s), events[below(EVENTS)]);
        else if (choice < 11) launch_graph(use(s));
        else if (s > 1) MUST(cudaStreamDestroy(streams[s].handle)), create(s);
    }

    void expect_done(Set operations) {
        for (int i = 0; i < MOST; i++) broken += (operations >> i & 1) && !table->rows[i].done;
    }

    void synchronize() {
        Stream &stream = streams[below(STREAMS)];
        Event &event = events[below(EVENTS)];
        switch (below(4)) {
        case 0: MUST(cudaStreamSynchronize(stream.handle)), expect_done(stream.before); break;
        case 1: MUST(cudaEventSynchronize(event.handle)), expect_done(event.before); break;
        case 2: if (cudaStreamQuery(stream.handle) == cudaSuccess) expect_done(stream.before); break;
        case 3: if (cudaEventQuery(event.handle) == cudaSuccess) expect_done(event.before); break;
        }
    }

    explicit Program(int seed) : random(seed) {
        memset(table, 0, sizeof *table);
        table->rows[MOST].done = 1;
        for (int s = 2; s < STREAMS + HELPERS; s++) create(s);
        for (Event &event : events) MUST(cudaEventCreate(&event.handle));
        for (size_t share = 18; share < MOST - 7; share += 18) { // a step adds at most 7 operations
            *gate = 0;
            while (before.size() < share) step();
            *gate = 1;
            synchronize();
        }
        for (int s = 2; s < STREAMS + HELPERS; s++) MUST(cudaStreamDestroy(streams[s].handle));
        for (Event &event : events) MUST(cudaEventDestroy(event.handle));
        MUST(cudaDeviceSynchronize());
        for (size_t late = 0; late < before.size(); late++) {
            expect_done(Set(1) << late);
            for (size_t early = 0; early < late; early++) {
                if (!(before[late] >> early & 1)) continue;
                pairs++;
                broken += (!(blind >> late & 1) && !table->rows[late].saw[early]) || table->rows[early].saw[late];
            }
        }
    }
};

int main(int, char **argv) {
    int first = atoi(argv[1]), count = atoi(argv[2]), pairs = 0, status = 0;
    MUST(cudaMallocManaged(&table, sizeof *table)), MUST(cudaMallocHost((void **)&gate, sizeof *gate));
    for (int seed = first; seed < first + count; seed++) {
        Program program(seed);
        pairs += program.pairs;
        if (program.broken) status = printf("seed %d: %d out of order\n", seed, program.broken) > 0;
    }
    printf("%d ordered pairs\n", pairs);
    return status;
}
