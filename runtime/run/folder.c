#include "run/folder.h"

#include "base/memory.h"
#include "run/manifest.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each file is written under this name first. One that a killed run left is all that an "empty" folder may hold. */
static const char partial_name[] = ".pdec-partial";

static const char other_folder[] = "choose another folder with --out";

static bool fail(const PdecFolder *folder, const char *action) {
    pdec_report(folder->diagnostics, (PdecMessage){.help = other_folder}, "cannot %s %s: %s", action, folder->path,
                strerror(errno));
    return false;
}

static bool is_empty(const char *path) {
    DIR *listing = opendir(path);
    bool empty = listing != nullptr;
    for (const struct dirent *entry = nullptr; empty && (entry = readdir(listing));)
        empty = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") || !strcmp(entry->d_name, partial_name);
    if (listing)
        closedir(listing);
    return empty;
}

static bool is_run(const char *path) {
    json_t *manifest = pdec_manifest_read(path);
    json_decref(manifest);
    return manifest != nullptr;
}

/* The lock is on the folder itself and ends with the process, so a killed run leaves none behind. Some network file
 * systems have no such locks, and a run there goes ahead without. */
static bool hold(PdecFolder *folder) {
    if ((folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail(folder, "open the folder");
    struct stat held, named;
    const bool is_taken = flock(folder->descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    if (is_taken || fstat(folder->descriptor, &held) || stat(folder->path, &named) || held.st_ino != named.st_ino) {
        pdec_report(folder->diagnostics,
                    (PdecMessage){.help = "wait for it to end, or choose another folder with --out"},
                    "another run is writing to %s", folder->path);
        return false;
    }
    if (!is_empty(folder->path) && !is_run(folder->path)) {
        pdec_report(folder->diagnostics, (PdecMessage){.help = other_folder},
                    "%s holds other files and is not a run, so it is left alone", folder->path);
        return false;
    }
    return true;
}

/* With the folders above it. */
static bool make(const PdecFolder *folder) {
    char *path = pdec_format("%s/", folder->path);
    bool is_made = true;
    for (char *slash = strchr(path + 1, '/'); slash && is_made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        is_made = !access(path, F_OK) || !mkdir(path, 0777) || errno == EEXIST || fail(folder, "create");
        *slash = '/';
    }
    free(path);
    return is_made;
}

/* Renames the run to the first free PATH.N, and leaves a new folder in its place. Through a link, the link stays. */
static bool move_aside(PdecFolder *folder) {
    char *real = realpath(folder->path, nullptr);
    if (!real)
        return fail(folder, "find");
    struct stat status;
    size_t number = 0;
    do {
        free(folder->earlier);
        folder->earlier = pdec_format("%s.%zu", real, ++number);
    } while (!lstat(folder->earlier, &status));
    const bool is_moved = (!rename(real, folder->earlier) && (!mkdir(real, 0777) || errno == EEXIST)) ||
                          fail(folder, "move aside the earlier run in");
    /* A path such as `.` has followed the run that was moved. */
    if (is_moved && is_run(folder->path)) {
        free(folder->path);
        folder->path = pdec_format("%s", real);
    }
    free(real);
    close(folder->descriptor);
    folder->descriptor = -1;
    return is_moved;
}

static bool is_writable(const PdecFolder *folder) {
    return !faccessat(folder->descriptor, ".", W_OK | X_OK, AT_EACCESS) || fail(folder, "write to");
}

static PdecFolder *name_folder(const char *path, PdecDiagnostics *diagnostics) {
    PdecFolder *folder = PDEC_NEW(PdecFolder, 1);
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *folder = (PdecFolder){.path = pdec_format("%.*s", length, path), .descriptor = -1, .diagnostics = diagnostics};
    return folder;
}

PdecFolder *pdec_folder_create(const char *path, PdecDiagnostics *diagnostics) {
    PdecFolder *folder = name_folder(path, diagnostics);
    bool is_ours = make(folder) && hold(folder) && is_writable(folder);
    while (is_ours && !is_empty(folder->path))
        is_ours = move_aside(folder) && hold(folder);
    if (is_ours)
        return folder;
    pdec_folder_close(folder);
    return nullptr;
}

PdecFolder *pdec_folder_reopen(const char *path, PdecDiagnostics *diagnostics) {
    PdecFolder *folder = name_folder(path, diagnostics);
    if (access(path, F_OK))
        pdec_report(diagnostics, (PdecMessage){.help = "name its folder with --out, or leave out --resume"},
                    "there is no run to resume in %s", path);
    else if (hold(folder) && is_writable(folder))
        return folder;
    pdec_folder_close(folder);
    return nullptr;
}

void pdec_folder_close(PdecFolder *folder) {
    if (!folder)
        return;
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    free(folder->earlier);
    free(folder->path);
    free(folder);
}

/* Returns 0 or the cause of a failure. The bytes reach the disk before the name does. */
static int write_partial(const PdecFolder *folder, PdecWriter *writer, const void *context) {
    pdec_folder_remove(folder, partial_name);
    const int descriptor = openat(folder->descriptor, partial_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *stream = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
    if (!stream)
        return errno;
    writer(stream, context);
    const int cause = fflush(stream) || ferror(stream) || fdatasync(descriptor) ? (errno ? errno : EIO) : 0;
    return fclose(stream) && !cause ? errno : cause;
}

bool pdec_folder_write(const PdecFolder *folder, const char *name, PdecWriter *writer, const void *context) {
    int cause = write_partial(folder, writer, context);
    if (!cause && renameat(folder->descriptor, partial_name, folder->descriptor, name))
        cause = errno;
    if (!cause)
        return true;
    pdec_folder_remove(folder, partial_name);
    const char *help = pdec_folder_has(folder, PDEC_CHECKPOINT_FILE)
                           ? "the last checkpoint is whole: once there is room, --resume goes on from it"
                           : other_folder;
    pdec_report(folder->diagnostics, (PdecMessage){.help = help}, "cannot write %s/%s: %s", folder->path, name,
                strerror(cause));
    return false;
}

typedef struct {
    const char *bytes;
    size_t size;
} Bytes;

static void write_bytes(FILE *stream, const void *context) {
    const Bytes *bytes = context;
    fwrite(bytes->bytes, 1, bytes->size, stream);
}

bool pdec_folder_write_bytes(const PdecFolder *folder, const char *name, const char *bytes, size_t size) {
    return pdec_folder_write(folder, name, write_bytes, &(Bytes){bytes, size});
}

bool pdec_folder_has(const PdecFolder *folder, const char *name) {
    return !faccessat(folder->descriptor, name, F_OK, 0);
}

void pdec_folder_remove(const PdecFolder *folder, const char *name) {
    unlinkat(folder->descriptor, name, 0);
}
