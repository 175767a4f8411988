#include "trainer/output.h"

#include "base/file.h"
#include "save.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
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
    if (cause)
        pdec_report(diagnostics, (PdecMessage){}, "cannot write %s: %s", path, strerror(cause));
    return !cause;
}

static void copy(FILE *stream, const void *context) {
    FILE *executable = (FILE *)context;
    char block[BUFSIZ];
    fseek(executable, 0, SEEK_SET);
    for (size_t size = 0; (size = fread(block, 1, sizeof block, executable));)
        fwrite(block, 1, size, stream);
}

bool output_write(const char *path, FILE *executable, PdecDiagnostics *diagnostics) {
    return save_executable(path, copy, executable, diagnostics);
}
