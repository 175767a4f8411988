#include "save.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each returns 0 or the cause of a failure. This one closes the stream, which may be nullptr. */
static int fill(FILE *stream, bool is_plain, PdecWriter *writer, const void *context) {
    if (!stream)
        return errno;
    writer(stream, context);
    const int cause =
        fflush(stream) || ferror(stream) || (is_plain && fsync(fileno(stream))) ? (errno ? errno : EIO) : 0;
    return fclose(stream) && !cause ? errno : cause;
}

static int replace(const char *path, mode_t mode, PdecWriter *writer, const void *context) {
    char *partial = pdec_path_beside(path, ".pdec-XXXXXX");
    const int descriptor = mkstemp(partial);
    int cause = fill(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"), true, writer, context);
    if (!cause && (chmod(partial, mode) || rename(partial, path)))
        cause = errno;
    if (cause && descriptor >= 0)
        unlink(partial);
    free(partial);
    return cause;
}

/* A link is written through, and a file keeps its permissions. */
static int save(const char *path, bool is_executable, PdecWriter *writer, const void *context) {
    struct stat status;
    const bool exists = !lstat(path, &status);
    if (exists && !is_executable && !S_ISREG(status.st_mode))
        return fill(fopen(path, "wb"), false, writer, context);
    if (exists && !is_executable)
        return access(path, W_OK) ? errno : replace(path, status.st_mode & ACCESSPERMS, writer, context);
    const mode_t mask = umask(0);
    umask(mask);
    return replace(path, (is_executable ? ACCESSPERMS : DEFFILEMODE) & ~mask, writer, context);
}

static bool report(const char *path, int cause, PdecDiagnostics *diagnostics) {
    if (cause)
        pdec_report(diagnostics, (PdecMessage){}, "cannot write %s: %s", path, strerror(cause));
    return !cause;
}

bool save_file(const char *path, PdecWriter *writer, const void *context, PdecDiagnostics *diagnostics) {
    return report(path, save(path, false, writer, context), diagnostics);
}

bool save_executable(const char *path, PdecWriter *writer, const void *context, PdecDiagnostics *diagnostics) {
    return report(path, save(path, true, writer, context), diagnostics);
}
