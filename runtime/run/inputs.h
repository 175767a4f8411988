/* What a run is given besides its program: values for constants, and stand-ins for its files. */
#ifndef PDEC_RUN_INPUTS_H
#define PDEC_RUN_INPUTS_H

#include "points/instance.h"
#include "run/flags.h"

/* Turns each NAME=VALUE, where the value is a number or a vector of numbers, into the `given` of an instance. Reports
 * and returns nullptr where a name is unknown, a value does not fit, or the constant fixes a shape. */
double *pdec_constants_given(const PdecProgram *program, PdecWords sets, PdecArena *arena);

/* The `files` of an instance. Each is its replacement among `swaps` (OLD=NEW), or else its entry in `embedded`, which
 * may be nullptr, or else the file beside the program. Reports and returns nullptr where a swap names no file. */
PdecFileContent *pdec_files_choose(const PdecProgram *program, PdecWords swaps, const PdecFileContent *embedded,
                                   PdecArena *arena);

/* Whether a field or a polygon reads the file, so that the solution cannot be evaluated without it. */
bool pdec_file_is_external(const PdecProgram *program, size_t file);

#endif
