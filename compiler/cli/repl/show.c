/* The program, and what each stage of the compiler makes of it. */
#include "cli/emit.h"
#include "cli/repl/prompt.h"

#include <string.h>

/* The numbers are those that messages give, and that `drop` and `replace` take. */
static void print_program(const char *text) {
    for (size_t number = 1; *text; number++) {
        const size_t length = strcspn(text, "\n");
        printf("%3zu%s%.*s\n", number, length ? "  " : "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

bool prompt_show(Prompt *prompt, const char *argument) {
    EmitStage stage = STAGE_RESIDUALS;
    if (strcmp(argument, "verdict") == 0)
        return prompt_train(prompt, "--steps 0");
    if (!*argument || strcmp(argument, "program") == 0)
        print_program(prompt->state.text);
    else if (pdec_flag_set(emit_stage_flag(), strcmp(argument, "ir") ? argument : "llvm", &stage, prompt->arena))
        return prompt_expand(prompt, argument);
    else
        emit_stage(&(CheckRequest){.file = prompt_file(prompt), .is_partial = true}, stage, prompt->live.precision,
                   prompt->arena, &prompt->diagnostics);
    return prompt->diagnostics.error_count == 0;
}
