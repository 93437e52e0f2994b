// The input is a capture before compression, so that changes to it get past gzip's checksum.
#include "frontends/library/replay.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static Settings settings;
    if (!settings.jobs) settings = small_settings("");
    const char *path = as_file(bytes, 0);
    gzFile packed = gzopen(path, "wb0");
    gzwrite(packed, bytes, (unsigned)length);
    gzclose(packed);
    Replay replay = {.settings = &settings};
    CaptureReader reader;
    Error error;
    bool ok = capture_open(&reader, path, &error);
    while (ok && reader.event.header.kind != CAPTURE_END && !replay_has_faulted(&replay))
        ok = capture_next(&reader, &error) && replay_event(&replay, &reader.event, &error);
    capture_close(&reader);
    replay_release(&replay);
    return 0;
}
