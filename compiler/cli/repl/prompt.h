/* The state of a session at the prompt, and what can be done with it. */
#ifndef PDEC_CLI_REPL_PROMPT_H
#define PDEC_CLI_REPL_PROMPT_H

#include "cli/repl/live.h"
#include "cli/repl/weights.h"
#include "run/flags.h"
#include "train/loop.h"

enum {
    PROMPT_MAX_UNDO = 100
};

/* All that `undo` takes back. */
typedef struct {
    char *path, *text;
    Weights *weights;
} State;

/* How the last training went, for as long as the state that it left stands. Without steps there is none. */
typedef struct {
    PdecSchedule schedule;
    PdecHistory history;
    uint64_t seed;
    size_t steps;
    double seconds;
    PdecEnding ending;
} LastTraining;

typedef struct {
    State state;
    State past[PROMPT_MAX_UNDO];
    size_t past_count;
    Live live; /* of the state's text */
    LastTraining last;
    uint64_t seed;     /* of the next training */
    char *warned_text; /* the last that was found finished, and whose warnings were shown */
    bool is_over;
    /* These last for one entry. */
    PdecArena *arena;
    PdecDiagnostics diagnostics;
    const char *draft; /* what the next line starts with */
} Prompt;

/* ---- prompt.c ---- */

/* It starts with an empty program. */
Prompt *prompt_create(PdecPrecision precision, uint64_t seed);
void prompt_destroy(Prompt *prompt);

/* Forgets what belongs to the last entry. */
void prompt_refresh(Prompt *prompt);

/* Leaves nothing to undo. */
void prompt_forget_past(Prompt *prompt);

PdecText prompt_file(const Prompt *prompt);
Outline prompt_outline(const Prompt *prompt);

/* Moves on to another program. Reports, and changes nothing, where it has a mistake. */
bool prompt_set_program(Prompt *prompt, PdecText file);

/* Takes over the caller's share of the weights. */
void prompt_set_weights(Prompt *prompt, Weights *weights);

/* Reports an error that has no place in a text, and returns false. `help` may be nullptr. */
[[gnu::format(printf, 3, 4)]]
bool prompt_fail(Prompt *prompt, const char *help, const char *format, ...);

/* Splits a command's argument, reads its flags, and gives what stands before them as `subject`. */
PdecExit prompt_flags(Prompt *prompt, const PdecCommandLine *line, const char *argument, const char **subject);

/* Each is given the rest of its entry, reports what goes wrong, and says whether all went well. */
typedef bool Action(Prompt *prompt, const char *argument);

Action prompt_undo, prompt_reset;

/* ---- edit.c ---- */

Action prompt_state, prompt_add, prompt_replace, prompt_drop, prompt_edit;

/* An equality without a keyword. `nu = 0.1` changes the value in the statement that declares `nu`. */
bool prompt_assign(Prompt *prompt, const Expr *equality);

/* ---- inspect.c and show.c ---- */

Action prompt_evaluate, prompt_eval, prompt_plot, prompt_show;

/* Prints an expression's symbolic form. */
Action prompt_expand;

/* ---- train.c ---- */

Action prompt_train, prompt_save_run;

/* ---- files.c ---- */

Action prompt_load, prompt_save, prompt_init;

#endif
