#include "harness/suite.h"
#include "support/process.h"

// Releases the command.
static void assert_run(Words *command, const Words *environment, int status, const char *expected) {
    Process process;
    Error error;
    Text output = {0};
    ck_assert(process_start(&process, command, environment, &error));
    ck_assert_int_eq(process_finish(&process, &output), status);
    ck_assert_str_eq(text_string(&output), expected);
    text_release(&output);
    words_release(command);
}

START_TEST(arguments_arrive_as_given) {
    Words command = {0};
    words_add(&command, "printf", "[%s]", "a b", "$HOME; *", "");
    assert_run(&command, NULL, 0, "[a b][$HOME; *][]");
}
END_TEST

START_TEST(settings_replace_inherited_ones) {
    Words command = {0}, environment = {0};
    setenv("FIRST", "old", 1);
    setenv("FIRST_TOO", "kept", 1);
    words_printf(&environment, "FIRST=%d", 7);
    words_add(&command, "sh", "-c", "echo $FIRST; echo $FIRST_TOO >&2; exit 3");
    assert_run(&command, &environment, 3, "7\nkept\n");
    words_release(&environment);
}
END_TEST

START_TEST(a_signal_shows_in_the_status) {
    Words command = {0};
    words_add(&command, "sh", "-c", "kill -9 $$");
    assert_run(&command, NULL, 137, "");
}
END_TEST

START_TEST(a_missing_program_is_named) {
    Words command = {0};
    Process process;
    Error error;
    words_add(&command, "no-such-program");
    ck_assert_ptr_null(find_program("no-such-program"));
    ck_assert_ptr_null(find_program("/tmp"));
    ck_assert(!process_start(&process, &command, NULL, &error));
    assert_contains(error.message, "cannot run no-such-program: No such file");
    words_release(&command);
}
END_TEST

TEST_MAIN(arguments_arrive_as_given, settings_replace_inherited_ones, a_signal_shows_in_the_status,
          a_missing_program_is_named)
