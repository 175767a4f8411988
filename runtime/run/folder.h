/* Writing a run folder without ever losing work: one run holds it at a time, an earlier run is moved aside, and each
 * file appears whole or not at all. */
#ifndef PDEC_RUN_FOLDER_H
#define PDEC_RUN_FOLDER_H

#include "base/diagnostic.h"

constexpr int PDEC_FORMAT = 1; /* of a run folder */

#define PDEC_MANIFEST_FILE "run.json" /* marks a folder as a run */
#define PDEC_PROGRAM_FILE "program.pde"
#define PDEC_MODEL_FILE "model.safetensors"
#define PDEC_CHECKPOINT_FILE "checkpoint.safetensors"
#define PDEC_SUMMARY_FILE "summary.json"
#define PDEC_HISTORY_FILE "history.csv"
#define PDEC_SOLUTION_FILE "solution.csv"
#define PDEC_REPORT_FILE "report.html"

typedef struct {
    char *path;
    char *earlier; /* where the run that was here has gone; else nullptr */
    int descriptor;
    PdecDiagnostics *diagnostics;
} PdecFolder;

/* An empty folder at `path`. Reports and returns nullptr where something other than a run is there, another run is
 * writing there, or it cannot be made. */
PdecFolder *pdec_folder_create(const char *path, PdecDiagnostics *diagnostics);

/* The run at `path`, to write into again; it is empty if that run was killed at once. Reports and returns nullptr
 * likewise. */
PdecFolder *pdec_folder_reopen(const char *path, PdecDiagnostics *diagnostics);
void pdec_folder_close(PdecFolder *folder);

typedef void PdecWriter(FILE *stream, const void *context);

/* Each replaces a file atomically, or reports and leaves the old one. */
bool pdec_folder_write(const PdecFolder *folder, const char *name, PdecWriter *writer, const void *context);
bool pdec_folder_write_bytes(const PdecFolder *folder, const char *name, const char *bytes, size_t size);

bool pdec_folder_has(const PdecFolder *folder, const char *name);
void pdec_folder_remove(const PdecFolder *folder, const char *name);

#endif
