#include "tools/warpsim/debug/prompt.h"

#include <editline/readline.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *prompt_for_line(const char *prompt) {
    char *line = readline(prompt);
    if (!line || !isatty(STDIN_FILENO)) return line;
    if (*line) add_history(line);
    const HIST_ENTRY *latest = *line ? NULL : history_get(history_length);
    if (!latest) return line;
    free(line);
    return strdup(latest->line);
}
