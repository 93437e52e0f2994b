// A plain run stops an access that leaves its shared array, even where a GPU would find the next array there.
#include "harness/device.h"
#include "harness/scratch.h"
#include "support/alloc.h"

enum { WORDS = 64 };

// The three arrays have 64 words each, and lie in this order. The last lane uses the index that the test
// passes, and the others their own number. %a and %g start at the array, and %offset and %wide count bytes.
static const char KERNEL[] =
    ".extern .shared .align 4 .b8 dynamic[];\n"
    ".func put_generic(.param .b64 base, .param .b64 offset) { .reg .b64 %%a, %%b;\n"
    "ld.param.u64 %%a, [base]; ld.param.u64 %%b, [offset]; add.u64 %%a, %%a, %%b; st.u32 [%%a], 7; ret; }\n"
    ".func (.param .b64 sum) advance(.param .b64 base, .param .b64 offset) { .reg .b64 %%a, %%b;\n"
    "ld.param.u64 %%a, [base]; ld.param.u64 %%b, [offset]; add.u64 %%a, %%a, %%b; st.param.u64 [sum], %%a; "
    "ret; }\n"
    ".entry k(.param .u64 data) { .shared .align 4 .b8 first[256]; .shared .align 4 .b8 second[256];\n"
    ".reg .b32 %%index, %%offset, %%a, %%v; .reg .b64 %%data, %%wide, %%g; .reg .pred %%p;\n"
    "st.shared.u32 [first], 1; st.shared.u32 [second], 2; st.shared.u32 [dynamic], 3;\n"
    "ld.param.u64 %%data, [data]; ld.global.u32 %%index, [%%data];\n"
    "setp.eq.u32 %%p, %%laneid, 31; selp.u32 %%index, %%index, %%laneid, %%p;\n"
    "shl.b32 %%offset, %%index, 2; cvt.s64.s32 %%wide, %%offset;\n"
    "mov.u32 %%a, %1$s; mov.u64 %%g, %1$s;\n"
    "%2$s }";

#define GENERIC "cvta.shared.u64 %g, %g; "
#define ARGUMENTS ".param .b64 b; .param .b64 o; st.param.b64 [b], %g; st.param.b64 [o], %wide; "

static void expect_access(const char *mode, const char *access, const char *array, int32_t index) {
    Loaded loaded = load_kernel(mode, keep_for_test(format_string(KERNEL, array, access)));
    WarpsimAddress data;
    assert_done(loaded.device, warpsim_allocate(loaded.device, WARPSIM_MEMORY_DEVICE, sizeof index, &data));
    assert_done(loaded.device, warpsim_write(loaded.device, data, &index, sizeof index));
    WarpsimStatus status = warpsim_launch(
        loaded.kernel,
        &(WarpsimLaunch){
            {1, 1, 1}, {32, 1, 1}, .dynamic_shared_bytes = WORDS * sizeof index, .parameters = &data});
    bool is_inside = index >= 0 && index < WORDS;
    ck_assert_msg(status == (is_inside ? WARPSIM_OK : WARPSIM_ILLEGAL_ADDRESS),
                  "%s[%d] with %s: status %d: %s", array, index, mode, status, warpsim_error(loaded.device));
    bool is_before_every_array = index < 0 && !strcmp(array, "first"); // so not a shared address at all
    if (!is_inside && !is_before_every_array)
        assert_contains(
            warpsim_error(loaded.device),
            keep_for_test(format_string("array %s, which has 256 bytes (index %d of 64)", array, index)));
    warpsim_close(loaded.device);
}

// Both ends of each array, the words just outside them, and the middle of each neighbour.
static void expect_bounds(const char *access) {
    static const char *const MODES[] = {"{\"gpu\": \"g80\"}", "{\"gpu\": \"h100\"}",
                                        "{\"gpu\": \"h100\", \"timing\": true}"};
    static const char *const ARRAYS[] = {"first", "second", "dynamic"};
    static const int32_t INDICES[] = {-WORDS / 2, -1, 0, WORDS - 1, WORDS, WORDS + WORDS / 2};
    for (size_t m = 0; m < COUNT_OF(MODES); m++)
        for (size_t a = 0; a < COUNT_OF(ARRAYS); a++)
            for (size_t i = 0; i < COUNT_OF(INDICES); i++)
                expect_access(MODES[m], access, ARRAYS[a], INDICES[i]);
}

START_TEST(a_store_by_a_run_time_index) { expect_bounds("add.u32 %a, %a, %offset; st.shared.u32 [%a], 7;"); }

START_TEST(a_load_by_a_64_bit_address) {
    expect_bounds("add.u64 %g, %wide, %g; ld.shared.u32 %v, [%g]; st.global.u32 [%data], %v;");
}

START_TEST(an_atomic_update) {
    expect_bounds("mad.lo.s32 %a, %index, 4, %a; atom.shared.add.u32 %v, [%a], 1;");
}

START_TEST(a_generic_pointer) { expect_bounds(GENERIC "add.u64 %g, %g, %wide; st.u32 [%g], 7;"); }

START_TEST(a_generic_pointer_made_shared_again) {
    expect_bounds(GENERIC "add.u64 %g, %g, %wide; cvta.to.shared.u64 %g, %g; st.shared.u32 [%g], 7;");
}

START_TEST(a_pointer_chosen_at_run_time) {
    expect_bounds(
        "mov.u32 %v, second; selp.u32 %a, %a, %v, %p; add.u32 %a, %a, %offset; st.shared.u32 [%a], 7;");
}

START_TEST(a_pointer_passed_to_a_function) {
    expect_bounds(GENERIC "{ " ARGUMENTS "call put_generic, (b, o); }");
}

START_TEST(a_pointer_returned_by_a_function) {
    expect_bounds(GENERIC
                  "{ " ARGUMENTS
                  ".param .b64 r; call (r), advance, (b, o); ld.param.u64 %g, [r]; } st.u32 [%g], 7;");
}

TEST_MAIN(a_store_by_a_run_time_index, a_load_by_a_64_bit_address, an_atomic_update, a_generic_pointer,
          a_generic_pointer_made_shared_again, a_pointer_chosen_at_run_time, a_pointer_passed_to_a_function,
          a_pointer_returned_by_a_function)
