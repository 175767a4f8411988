/* The commands that look at expressions of a solution: that of a run folder, or the one at the prompt. */
#ifndef PDEC_CLI_VIEW_H
#define PDEC_CLI_VIEW_H

#include "results/solution.h"

enum {
    VIEW_MAX_GROUPS = 3
};

typedef struct {
    const char *name, *about;
    void *options; /* what the flags set */
    PdecFlagGroup groups[VIEW_MAX_GROUPS];
    size_t group_count;
    PdecExit (*show)(Solution *solution, void *options, PdecArena *arena, PdecDiagnostics *diagnostics);
    /* Whether a run without expressions is opened for its report. May be nullptr. */
    bool (*wants_report)(const void *options);
} View;

/* Their options live in the arena. */
View eval_view(PdecArena *arena);
View plot_view(PdecArena *arena);

/* As a subcommand: RUN [EXPR ...]. */
PdecExit view_run(View view, int argc, char **argv, PdecArena *arena);

#endif
