#include "results/save.h"

#include <errno.h>
#include <string.h>

bool save_file(const char *path, PdecWriter *writer, const void *context, PdecDiagnostics *diagnostics) {
    FILE *stream = fopen(path, "wb");
    if (stream) {
        writer(stream, context);
        const bool has_failed = ferror(stream);
        if (fclose(stream) == 0 && !has_failed)
            return true;
    }
    pdec_report(diagnostics, (PdecMessage){0}, "cannot write %s: %s", path, strerror(errno));
    return false;
}
