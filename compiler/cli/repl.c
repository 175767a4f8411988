/* The prompt: statements, expressions and commands, from a terminal or a script. */
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/repl/dispatch.h"
#include "cli/repl/entry.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Says whether every entry went well. */
static bool converse(Prompt *prompt, EntryReader *reader) {
    bool is_flawless = true;
    for (char *entry = nullptr; !prompt->is_over && (entry = entry_read(reader)); free(entry)) {
        prompt_refresh(prompt);
        const bool has_failed = !dispatch(prompt, entry);
        fflush(stdout);
        if (has_failed && !reader->editor)
            fprintf(stderr, "  = note: on line %zu of the script\n", reader->first_line);
        if (prompt->draft && reader->editor)
            editor_offer(reader->editor, prompt->draft);
        else if (prompt->draft)
            puts(prompt->draft);
        is_flawless &= !has_failed;
    }
    free(reader->waiting);
    return is_flawless;
}

PdecExit command_repl(int argc, char **argv, PdecArena *arena) {
    static const PdecFlag seed_flag = {"seed",      PDEC_FLAG_COUNT, 0, "N", "of the first training (default 0)",
                                       .most = 1e15};
    size_t seed = 0, threads = (size_t)omp_get_max_threads();
    PdecPrecision precision = PDEC_F64;
    const PdecFlagGroup groups[] = {{.flags = &seed_flag, .count = 1, .fields = &seed},
                                    command_threads_flag(&threads),
                                    command_precision_flag(&precision)};
    const PdecCommandLine line = {.command = "pdec repl",
                                  .operands = "[FILE.pde]",
                                  .about = "Takes statements, expressions and commands, at a prompt or from a pipe.\n"
                                           "There, `help` lists the commands.",
                                  .most_operands = 1,
                                  .groups = groups,
                                  .group_count = PDEC_LENGTH(groups)};
    PdecWords operands;
    const PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status != PDEC_PROCEED)
        return status;
    omp_set_num_threads((int)threads);

    Prompt *prompt = prompt_create(precision, seed);
    EntryReader reader = {.editor = isatty(STDIN_FILENO) ? editor_create(prompt) : nullptr};
    if (reader.editor)
        fputs("pdec " PDEC_VERSION ". Type statements and expressions; `help` lists the commands.\n", stderr);
    const bool is_loaded = operands.count == 0 || prompt_load(prompt, operands.items[0]);
    prompt_forget_past(prompt);
    const bool is_flawless = converse(prompt, &reader) && is_loaded;
    editor_destroy(reader.editor);
    prompt_destroy(prompt);
    return is_flawless || reader.editor ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}
