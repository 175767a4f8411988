/* Whether a run folder can be taken up again. */
#ifndef PDEC_RUN_RESUME_H
#define PDEC_RUN_RESUME_H

#include "run/folder.h"

#include <jansson.h>

/* The folder at `path`, if it holds the start of the run that `manifest` describes; where that has a checkpoint, the
 * manifest takes over its `init`. Otherwise it reports and returns nullptr. */
PdecFolder *pdec_resume_open(const char *path, json_t *manifest, PdecDiagnostics *diagnostics);

#endif
