/* run.json: what a run was made from. It marks a folder as a run, and tells whether a problem has changed. */
#ifndef PDEC_RUN_MANIFEST_H
#define PDEC_RUN_MANIFEST_H

#include "run/flags.h"
#include "train/loop.h"

#include <jansson.h>

/* `sets` is every NAME=VALUE that the program's text must be compiled with to give the session's instance. `init` is
 * the run that it started from, or nullptr. */
json_t *pdec_manifest_create(const PdecSession *session, const PdecSchedule *schedule, PdecWords sets,
                             const char *init);

/* nullptr where the folder holds no manifest of any format. */
json_t *pdec_manifest_read(const char *folder);

/* Names the first thing that keeps one from resuming the other, as "the seed", or gives nullptr. Limits may differ.
 * Where the first weights came from matters only until there is a checkpoint. */
const char *pdec_manifest_difference(const json_t *before, const json_t *now, bool has_checkpoint, PdecArena *arena);

/* A file's 64-bit FNV-1a hash, as a manifest has it. */
json_t *pdec_manifest_hash(const char *bytes, size_t size);

/* The name of the copy of a program's file in a run folder, in a new string. */
char *pdec_copy_name(const PdecProgram *program, size_t file);

#endif
