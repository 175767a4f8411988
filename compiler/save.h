/* Writes a file at a path that the user chose. A plain file is replaced whole or not at all; a pipe or a device is
 * written to. */
#ifndef PDEC_SAVE_H
#define PDEC_SAVE_H

#include "run/folder.h"

/* Each reports and returns false on a fault. */
bool save_file(const char *path, PdecWriter *writer, const void *context, PdecDiagnostics *diagnostics);
bool save_executable(const char *path, PdecWriter *writer, const void *context, PdecDiagnostics *diagnostics);

#endif
