/* Puts a trainer at the path that the user chose, whole or not at all. */
#ifndef PDEC_TRAINER_OUTPUT_H
#define PDEC_TRAINER_OUTPUT_H

#include "base/diagnostic.h"

/* Only an executable or an empty file is ever replaced, so that a slip after -o costs no program, table or device.
 * Reports and returns false where something else is there, or the folder cannot be written to. */
bool output_is_free(const char *path, PdecDiagnostics *diagnostics);

/* Reports and returns false on a fault. */
bool output_write(const char *path, FILE *executable, PdecDiagnostics *diagnostics);

#endif
