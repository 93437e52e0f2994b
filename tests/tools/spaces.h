// A small space with one configuration of each fate.
#pragma once

#include "harness/findings.h"

static inline void write_space(void) {
    scratch_file("k.cu", "__global__ void scale(const float *in, float *out) {\n"
                         "  static_assert(FATE != 4, \"refused\");\n"
                         "  int first = blockIdx.x * block_size_x * WORK + threadIdx.x;\n"
                         "  while (FATE == 1 && *(volatile const float *)in < 2) {}\n"
                         "  for (int i = 0; i < WORK - (FATE == 3); i++) out[first + i * block_size_x + "
                         "(FATE == 2) * 99999] = 2 * in[first + i * block_size_x];\n}\n");
    scratch_file("space.json",
                 "{\"source\": \"k.cu\", \"compiler\": \"clang\", \"problem_size\": 8192, \"grid_div_x\": "
                 "[\"block_size_x\", \"WORK\"],\n"
                 " \"tune_params\": {\"FATE\": [0, 1, 2, 3, 4], \"block_size_x\": [32, 128, 1024], \"WORK\": "
                 "[1, 4]},\n"
                 " \"restrictions\": [\"FATE == 0 or (64 < block_size_x <= 128 and WORK == 4)\"],\n"
                 " \"arg\": [\"f32[{2 ** 13}]=random\", \"f32[8192]\"]}\n");
}

// Every configuration's status and cycles.
static inline const char *fates_in(const char *file) {
    Text all = {0};
    FOR_EACH_JSON (each, json_at(scratch_json(file), "configurations"))
        text_printf(&all, "%s %g;", string_at(each, "status"),
                    json_at(each, "cycles") ? number_at(each, "cycles") : 0);
    return keep_for_test(text_take(&all));
}
