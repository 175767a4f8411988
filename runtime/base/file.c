#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *read_stream(FILE *stream, size_t limit, size_t *size) {
    struct stat status;
    const size_t expected = fstat(fileno(stream), &status) ? 0 : (size_t)status.st_size;
    char *bytes = nullptr;
    *size = 0;
    /* A pipe has no size, so the buffer grows until a read falls short of it. */
    for (size_t room = expected + BUFSIZ; expected <= limit && *size <= limit; room *= 2) {
        bytes = pdec_reallocate(bytes, room, 1);
        *size += fread(bytes + *size, 1, room - *size, stream);
        if (*size < room)
            break;
    }
    if (expected > limit || *size > limit)
        errno = EFBIG;
    else if (!ferror(stream)) {
        bytes[*size] = '\0';
        return bytes;
    }
    free(bytes);
    return nullptr;
}

char *pdec_file_read(const char *path, size_t limit, size_t *size) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return nullptr;
    size_t length = 0;
    char *bytes = read_stream(stream, limit, &length);
    const int cause = errno;
    fclose(stream);
    errno = cause;
    if (size)
        *size = length;
    return bytes;
}

char *pdec_path_beside(const char *neighbour, const char *path) {
    const char *slash = neighbour && path[0] != '/' ? strrchr(neighbour, '/') : nullptr;
    return slash ? pdec_format("%.*s/%s", (int)(slash - neighbour), neighbour, path) : pdec_format("%s", path);
}

const char *pdec_path_stem(const char *path, PdecArena *arena) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return pdec_arena_format(arena, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}
