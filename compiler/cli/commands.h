/* The subcommands, and what they share. Each takes the words from its own name on, and returns the exit status. */
#ifndef PDEC_CLI_COMMANDS_H
#define PDEC_CLI_COMMANDS_H

#include "model/check.h"
#include "run/flags.h"

/* name, summary */
#define COMMANDS(COMMAND)                                                                                              \
    COMMAND(run, "compile a program in memory, train it, and write a run folder")                                      \
    COMMAND(build, "compile a program to a standalone trainer")                                                        \
    COMMAND(repl, "experiment at a prompt: change a program, train it and look at it")                                 \
    COMMAND(eval, "print expressions of a run's solution as CSV")                                                      \
    COMMAND(plot, "draw a run's solution, or write its report")                                                        \
    COMMAND(export, "write a run's solution as C, ONNX or VTK")                                                        \
    COMMAND(check, "report a program's mistakes, and show the problem as it was understood")                           \
    COMMAND(emit, "print a stage of the compiler's work")                                                              \
    COMMAND(bench, "time one evaluation of the loss and its gradient")

#define DECLARE_COMMAND(name, summary) PdecExit command_##name(int argc, char **argv, PdecArena *arena);
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND

/* The program at `path`, in the arena. Reports and gives a nullptr text where it cannot be read. */
PdecText command_read_program(const char *path, PdecArena *arena, PdecDiagnostics *diagnostics);

/* Parses the words of a command that takes FILE.pde, which `line` need not say, and reads that file. `sets` is what one
 * of the flags fills. Returns PDEC_PROCEED with the request made, and else the exit status. */
PdecExit command_take_program(PdecCommandLine line, int argc, char **argv, PdecArena *arena, const PdecWords *sets,
                              CheckRequest *request);

/* The exit status for a request that did not compile: the command line's fault if the program is sound without its
 * `--set` values. */
PdecExit command_blame(const CheckRequest *request);

/* `--precision`; and `--set` and `--threads`, for the commands that lack the flags of a run. */
PdecFlagGroup command_precision_flag(PdecPrecision *precision);
PdecFlagGroup command_set_flag(PdecWords *sets);
PdecFlagGroup command_threads_flag(size_t *threads);

#endif
