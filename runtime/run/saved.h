/* Reading a run folder. Compile `program` with `sets` at `precision`, then ask for the files and the model. */
#ifndef PDEC_RUN_SAVED_H
#define PDEC_RUN_SAVED_H

#include "network/model.h"
#include "points/instance.h"
#include "run/flags.h"

#include <jansson.h>

typedef struct {
    PdecArena *arena; /* owns all of this */
    const char *folder;
    const char *name; /* of the file that the program came from */
    PdecText program; /* the folder's copy */
    PdecWords sets;   /* NAME=VALUE */
    PdecPrecision precision;
    json_t *manifest;
} PdecSavedRun;

/* Reports and returns nullptr where the folder is not a run of a format that this version reads. */
PdecSavedRun *pdec_saved_open(const char *folder, PdecDiagnostics *diagnostics);
void pdec_saved_close(PdecSavedRun *run);

/* The `files` of an instance, which last as long as the run is open: its fields and polygons, and with `tables` also
 * the tables of its terms. One that was too large to keep is left out. Reports and returns nullptr where a file of the
 * folder is missing or changed. */
const PdecFileContent *pdec_saved_files(PdecSavedRun *run, const PdecProgram *program, bool tables,
                                        PdecDiagnostics *diagnostics);

/* The caller destroys it. Reports and returns nullptr where it is missing or damaged. */
PdecModel *pdec_saved_model(const PdecSavedRun *run, const PdecProgram *program, PdecDiagnostics *diagnostics);

#endif
