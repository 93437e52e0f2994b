// zlib, then base 64.
#pragma once

#include <stdbool.h>
#include <stddef.h>

char *pack_bytes(const char *bytes, size_t length);
bool unpack_bytes(const char *text, char *bytes, size_t length);
