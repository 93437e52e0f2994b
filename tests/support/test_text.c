#include "harness/suite.h"
#include "support/error.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *suggest(const char *typed) {
    Suggestion suggestion = {.typed = typed};
    suggestion_offer(&suggestion, "nested");
    suggestion_offer(&suggestion, "named");
    suggestion_offer(&suggestion, "flat");
    return suggestion.best;
}

START_TEST(only_close_words_are_suggested) {
    ck_assert_str_eq(suggest("falt"), "flat");
    ck_assert_str_eq(suggest("Nestd"), "nested");
    ck_assert_ptr_null(suggest("matmul"));
}
END_TEST

START_TEST(a_located_error_shows_the_line_and_a_caret) {
    const char *source = "first\n\té bad word\nlast";
    Error error;
    error_set_at(&error, "a.ptx", source, strstr(source, "word"), "no %s here", "words");
    ck_assert_str_eq(error.message, "a.ptx:2:8: error: no words here\n    2 |  é bad word\n      |        ^");
}
END_TEST

static void assert_reads_as_two_lines(const char *saved, size_t length) {
    char path[] = "/tmp/warpsim-text-XXXXXX";
    close(mkstemp(path));
    Error error;
    Text text = {0};
    ck_assert(write_file(path, saved, length, &error) && read_text_file(path, &text, &error));
    unlink(path);
    ck_assert_str_eq(text.bytes, "a\nb\n");
    text_release(&text);
}

START_TEST(text_reads_the_same_however_it_was_saved) {
    assert_reads_as_two_lines("\357\273\277a\r\nb\r\n", 9);
    assert_reads_as_two_lines("a\rb\r", 4);
    assert_reads_as_two_lines("\377\376a\0\n\0b\0\n\0", 10);
    assert_reads_as_two_lines("\0a\0\n\0b\0\n", 8);
}
END_TEST

START_TEST(a_full_disk_is_an_error) {
    Error error;
    ck_assert(!write_file("/dev/full", "x", 1, &error));
    assert_contains(error.message, "No space left");
}
END_TEST

TEST_MAIN(only_close_words_are_suggested, a_located_error_shows_the_line_and_a_caret,
          text_reads_the_same_however_it_was_saved, a_full_disk_is_an_error)
