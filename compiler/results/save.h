/* Writes a file at a path that the user chose, which may also be a pipe or a device. */
#ifndef PDEC_RESULTS_SAVE_H
#define PDEC_RESULTS_SAVE_H

#include "run/folder.h"

/* Reports and returns false on a fault. */
bool save_file(const char *path, PdecWriter *writer, const void *context, PdecDiagnostics *diagnostics);

#endif
