/* The runtime's one entry point: `pdec run` and standalone trainers both come through here. */
#ifndef PDEC_RUN_RUN_H
#define PDEC_RUN_RUN_H

#include "run/record.h"
#include "run/settings.h"

typedef struct {
    const char *out, *init;
    PdecWords sets, files;
    size_t seed, threads;
    bool resume, quiet;
    PdecOverrides training;
} PdecRunOptions;

/* The flags of a run, besides those of pdec_settings_flags. */
PdecFlagGroup pdec_run_flags(PdecRunOptions *options);

/* Adds to a finished run's folder, which is still held. The run stands even where this fails. */
typedef bool PdecEpilogue(const PdecFolder *folder, const PdecInstance *instance, const PdecModel *model);

typedef struct {
    const PdecProgram *program;
    const PdecCode *code;
    const PdecFileContent *embedded; /* a trainer's files; else nullptr */
    PdecWords compiled_sets;         /* what the compiler has applied; the options' `sets` come on top, as numbers */
    const PdecRanks *ranks;          /* nullptr for a process on its own */
    double compile_seconds;
    double started;         /* by pdec_clock */
    PdecEpilogue *epilogue; /* may be nullptr */
} PdecJob;

/* Trains, judges, writes the run folder and prints the outcome. Of several ranks, the leader does the last two. */
PdecExit pdec_run(const PdecJob *job, const PdecRunOptions *options);

#endif
