// The terminal, with line editing and history.
#pragma once

// NULL at the end of input; the caller frees it. An empty line gives the one before, as in gdb.
char *prompt_for_line(const char *prompt);
