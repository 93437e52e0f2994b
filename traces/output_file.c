#include "traces/output_file.h"

#include "support/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_file_open(OutputFile *file, const char *path, bool compresses, Error *error) {
    struct stat status;
    char *target = realpath(path, NULL); // write through a symbolic link, not over it
    *file = (OutputFile){.path = target ? target : copy_string(path)};
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        file->partial = format_string("%s.%d.partial", file->path, (int)getpid());
    file->stream = gzopen(file->partial ? file->partial : path, compresses ? "we1" : "weT");
    if (file->stream) return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    output_file_abandon(file);
    return false;
}

void output_file_write(OutputFile *file, const void *bytes, size_t length) {
    if (file->stream && !file->cause && length && gzfwrite(bytes, 1, length, file->stream) != length)
        file->cause = errno ? errno : EIO;
}

bool output_file_finish(OutputFile *file, Error *error) {
    if (!file->stream) return true;
    if (gzclose(file->stream) != Z_OK && !file->cause) file->cause = errno ? errno : EIO;
    file->stream = NULL;
    if (!file->cause && file->partial && rename(file->partial, file->path) != 0) file->cause = errno;
    bool ok = !file->cause || fail(error, "cannot write %s: %s", file->path, strerror(file->cause));
    output_file_abandon(file);
    return ok;
}

void output_file_abandon(OutputFile *file) {
    if (file->stream) gzclose(file->stream);
    if (file->partial) unlink(file->partial);
    free(file->partial);
    free(file->path);
    *file = (OutputFile){0};
}
