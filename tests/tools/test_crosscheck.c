// Captures, and cross-checks against recordings of a real H100.
#include "harness/findings.h"
#include "harness/suite.h"

#define AGAINST "--against $SOURCE/traces/hardware/h100-examples.json"

START_TEST(the_barrier_examples_match_an_h100) {
    assert_contains(
        expect_status(
            0,
            shell(
                "cd $SOURCE/examples; warpsim crosscheck flat.json named.json left_neighbour.json " AGAINST))
            .out,
        "The data agrees");
}

START_TEST(a_planted_difference_is_found_with_both_values) {
    expect_status(0, shell("cp $SOURCE/examples/left_neighbour.* . && sed -i 's/add.f32/mul.f32/; "
                           "s/add.s32/mul.lo.s32/; s/add.u32/mul.lo.u32/' left_neighbour.ptx"));
    assert_contains(
        expect_status(3, shell("warpsim crosscheck left_neighbour.json --expect none " AGAINST)).out,
        "element 0 of argument 0 is 1 on the device, but 0 in the simulator");
}

START_TEST(with_no_device_there_is_one_line) {
    const char *said =
        expect_status(2, shell("WARPSIM_DRIVER=/nowhere warpsim crosscheck $SOURCE/examples/flat.json")).err;
    ck_assert_ptr_eq(strchr(said, '\n'), said + strlen(said) - 1);
}

START_TEST(a_capture_replays_pointers_that_are_stored_in_memory) {
    scratch_file("list.cu",
                 "#include <cstdio>\nstruct Node { Node *next; int value; };\n"
                 "__global__ void walk(Node *n) { for (; n; n = n->next) printf(\"%d\\n\", n->value); }\n"
                 "int main() { Node *head = nullptr; for (int i = 1; i < 4; i++) { Node n = {head, i}; "
                 "cudaMalloc(&head, sizeof n); cudaMemcpy(head, &n, sizeof n, cudaMemcpyHostToDevice); }\n"
                 "  walk<<<1, 1>>>(head); cudaDeviceSynchronize(); }\n");
    double instructions =
        number_at(run_for_report(0, "list.cu --capture list.capture"), "launches.0.warp_instructions");
    ck_assert_double_eq(number_at(run_for_report(0, "list.capture"), "launches.0.warp_instructions"),
                        instructions);
    assert_contains(expect_status(0, shell("warpsim run list.capture")).out, "3\n2\n1\n");
    expect_status(2, shell("head -c -9 list.capture > cut.capture && warpsim run cut.capture"));
    expect_status(2, shell("cp list.capture bad.capture && printf XXXX | dd of=bad.capture bs=1 seek=200 "
                           "conv=notrunc && warpsim run bad.capture"));
}

START_TEST(a_capture_warns_of_a_kernel_that_waits_for_the_host) {
    scratch_file("serve.cu", "#include <cuda_runtime.h>\n"
                             "__global__ void serve(volatile int *box) { box[0] = 1; while (!box[1]) {} }\n"
                             "int main() { volatile int *box; cudaMallocHost((void **)&box, 8);\n"
                             "  box[0] = box[1] = 0; serve<<<1, 1>>>(box); while (!box[0]) {}\n"
                             "  box[1] = 1; cudaDeviceSynchronize(); }\n");
    assert_contains(findings_in(run_for_report(0, "serve.cu --gpu h100 --capture serve.capture"), "findings"),
                    "unsupported warning;");
}

TEST_MAIN(a_capture_warns_of_a_kernel_that_waits_for_the_host, the_barrier_examples_match_an_h100,
          a_planted_difference_is_found_with_both_values, with_no_device_there_is_one_line,
          a_capture_replays_pointers_that_are_stored_in_memory)
