// The library lives in other people's programs, which may write one and a half as 1,5.
#include "harness/command.h"
#include "harness/suite.h"
#include "models/machine.h"
#include "support/parse.h"

#include <stdlib.h>

// The locale is made here, since a machine may have none installed.
static void choose_decimal_comma(void) {
    scratch_file("ascii", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    scratch_file("numbers",
                 "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    shell("localedef --force -f ./ascii -i ./numbers ./comma"); // it warns of the other categories
    setenv("LOCPATH", scratch_path(""), true);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

START_TEST(numbers_are_read_and_written_with_a_point) {
    choose_decimal_comma();
    double value;
    Error error;
    ck_assert(parse_real("1.5", 0, 2, &value, &error));
    ck_assert_double_eq(value, 1.5);
    ck_assert(!parse_real("1,5", 0, 2, &value, &error));
    Text text = {0};
    text_append_real(&text, 0.1);
    ck_assert_str_eq(keep_for_test(text_take(&text)), "0.1");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

START_TEST(a_machine_file_keeps_its_fractions) {
    choose_decimal_comma();
    Machine machine;
    Error error;
    const char *path = scratch_file("m.json", "{\"extends\": \"g80\", \"clock_mhz\": 1350.5}");
    ck_assert_msg(machine_load(&machine, path, &error), "%s", error.message);
    ck_assert_double_eq(machine.clock_mhz, 1350.5);
}

TEST_MAIN(numbers_are_read_and_written_with_a_point, a_machine_file_keeps_its_fractions)
