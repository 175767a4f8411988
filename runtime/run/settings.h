/* The options of `train`: which method has which, their defaults, and the flags that override them. */
#ifndef PDEC_RUN_SETTINGS_H
#define PDEC_RUN_SETTINGS_H

#include "run/flags.h"
#include "train/loop.h"

#include <jansson.h>

enum {
    PDEC_SETTING_COUNT = 14
};

/* Training options given as flags. All zero is none. */
typedef struct {
    PdecSettings values; /* `seconds` is for all stages together, and `method` replaces them by one */
    bool given[PDEC_SETTING_COUNT];
} PdecOverrides;

PdecFlagGroup pdec_settings_flags(PdecOverrides *overrides);

/* Resolves the program's `train` statements. Reports a mistake and returns its exit status; else PDEC_PROCEED. */
PdecExit pdec_schedule_resolve(const PdecProgram *program, const PdecOverrides *overrides, PdecArena *arena,
                               PdecDiagnostics *diagnostics, PdecSchedule *schedule);

/* An array with the method and the options of each stage. Without `limits`, those that only end it are left out. */
json_t *pdec_schedule_describe(const PdecSchedule *schedule, bool limits);

const char *pdec_method_name(PdecMethodKind method);

#endif
