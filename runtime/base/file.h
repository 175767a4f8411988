/* Reading whole files, and taking paths apart. Failures leave their cause in errno. */
#ifndef PDEC_BASE_FILE_H
#define PDEC_BASE_FILE_H

#include "base/arena.h"

#include <stdio.h>

/* The content, followed by a zero byte and released with free(). nullptr where it cannot be read or is over `limit`
 * bytes long (EFBIG). `size` may be nullptr. */
char *pdec_file_read(const char *path, size_t limit, size_t *size);

/* `path` as seen from the folder that holds the file `neighbour`, in a new string. */
char *pdec_path_beside(const char *neighbour, const char *path);

/* The name of a file, without its folder and its ending. */
const char *pdec_path_stem(const char *path, PdecArena *arena);

#endif
