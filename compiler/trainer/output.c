#include "trainer/output.h"

#include "base/file.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_executable(const char *path) {
    char magic[SELFMAG] = "";
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    const bool is_elf = fread(magic, 1, SELFMAG, stream) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    fclose(stream);
    return is_elf;
}

static bool fail(const char *path, int cause, PdecDiagnostics *diagnostics) {
    pdec_report(diagnostics, (PdecMessage){0}, "cannot write %s: %s", path, strerror(cause));
    return false;
}

bool output_is_free(const char *path, PdecDiagnostics *diagnostics) {
    struct stat status;
    if (!stat(path, &status) && !(S_ISREG(status.st_mode) && (status.st_size == 0 || is_executable(path)))) {
        pdec_report(diagnostics, (PdecMessage){.help = "give the trainer another name with -o"},
                    "%s is %s, and a trainer replaces only an executable", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "another kind of file");
        return false;
    }
    char *folder = pdec_path_beside(path, ".");
    const int cause = access(folder, W_OK) ? errno : 0;
    free(folder);
    return !cause || fail(path, cause, diagnostics);
}

static bool fill(int descriptor, FILE *executable) {
    const mode_t mask = umask(0);
    umask(mask);
    off_t offset = 0;
    ssize_t sent = 0;
    do
        sent = sendfile(descriptor, fileno(executable), &offset, 1 << 30);
    while (sent > 0);
    return sent == 0 && !fchmod(descriptor, 0777 & ~mask) && !fsync(descriptor);
}

/* Returns 0 or the cause of a failure. */
static int replace(const char *path, FILE *executable) {
    char *partial = pdec_path_beside(path, ".pdec-XXXXXX");
    const int descriptor = mkstemp(partial);
    const int cause = descriptor >= 0 && fill(descriptor, executable) && !rename(partial, path) ? 0 : errno;
    if (descriptor >= 0) {
        close(descriptor);
        if (cause)
            unlink(partial);
    }
    free(partial);
    return cause;
}

bool output_write(const char *path, FILE *executable, PdecDiagnostics *diagnostics) {
    const int cause = replace(path, executable);
    return !cause || fail(path, cause, diagnostics);
}
