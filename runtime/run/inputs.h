/* What a run is given besides its program: values for constants, and the content of its files. */
#ifndef PDEC_RUN_INPUTS_H
#define PDEC_RUN_INPUTS_H

#include "points/instance.h"
#include "run/flags.h"

/* Turns each NAME=VALUE, where the value is a number or a vector of numbers, into the `given` of an instance. Reports
 * and returns NULL where a name is unknown, a value does not fit, or the constant fixes a shape. */
double *pdec_constants_given(const PdecProgram *program, PdecWords sets, PdecArena *arena);

/* The content of each of the program's files. */
typedef struct {
    PdecFileContent *contents;
    bool *is_read; /* from the file system, and so owned */
    size_t count;
} PdecFiles;

/* Reads each file from its replacement among `swaps` (OLD=NEW), or else takes it from `embedded`, which may be NULL, or
 * else reads it from beside the program. Reports a mistake and returns its exit status; else PDEC_PROCEED. Destroy the
 * files either way. */
PdecExit pdec_files_load(const PdecProgram *program, PdecWords swaps, const PdecFileContent *embedded,
                         PdecDiagnostics *diagnostics, PdecFiles *files);
void pdec_files_destroy(PdecFiles *files);

/* Whether a field or a polygon reads the file, so that the solution cannot be evaluated without it. */
bool pdec_file_is_external(const PdecProgram *program, size_t file);

/* Sixteen hexadecimal digits that tell contents apart. Not proof against forgery. */
typedef struct {
    char digits[17];
} PdecHash;

PdecHash pdec_hash(const char *bytes, size_t size);

#endif
