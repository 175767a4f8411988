#include "cli/repl/prompt.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Prompt *prompt_create(PdecPrecision precision, uint64_t seed) {
    Prompt *prompt = PDEC_NEW(Prompt, 1);
    prompt->state = (State){.path = pdec_format("prompt.pde"), .text = pdec_format("%s", "")};
    prompt->live.precision = precision;
    prompt->seed = seed;
    prompt_refresh(prompt);
    return prompt;
}

static void release_state(State *state) {
    free(state->path);
    free(state->text);
    weights_release(state->weights);
}

static void forget_training(Prompt *prompt) {
    pdec_history_destroy(&prompt->last.history);
    free(prompt->last.schedule.stages);
    prompt->last = (LastTraining){};
}

void prompt_forget_past(Prompt *prompt) {
    while (prompt->past_count)
        release_state(&prompt->past[--prompt->past_count]);
}

void prompt_destroy(Prompt *prompt) {
    forget_training(prompt);
    release_state(&prompt->state);
    prompt_forget_past(prompt);
    live_release(&prompt->live);
    pdec_arena_destroy(prompt->arena);
    free(prompt->warned_text);
    free(prompt);
}

void prompt_refresh(Prompt *prompt) {
    if (prompt->arena)
        pdec_arena_destroy(prompt->arena);
    prompt->arena = pdec_arena_create();
    prompt->diagnostics = (PdecDiagnostics){.stream = stderr};
    prompt->draft = nullptr;
}

PdecText prompt_file(const Prompt *prompt) {
    return (PdecText){prompt->state.path, prompt->state.text};
}

Outline prompt_outline(const Prompt *prompt) {
    return outline_read(prompt->arena, prompt->state.text);
}

static void move_on(Prompt *prompt, PdecText file, Weights *weights) {
    if (prompt->past_count == PROMPT_MAX_UNDO) {
        release_state(&prompt->past[0]);
        memmove(prompt->past, prompt->past + 1, --prompt->past_count * sizeof(State));
    }
    prompt->past[prompt->past_count++] = prompt->state;
    prompt->state = (State){pdec_format("%s", file.path), pdec_format("%s", file.text), weights};
    forget_training(prompt);
}

bool prompt_set_program(Prompt *prompt, PdecText file) {
    if (!live_update(&prompt->live, file, prompt->arena, &prompt->diagnostics))
        return false;
    if (strcmp(file.text, prompt->state.text) != 0 || strcmp(file.path, prompt->state.path) != 0)
        move_on(prompt, file, weights_share(prompt->state.weights));
    return true;
}

void prompt_set_weights(Prompt *prompt, Weights *weights) {
    move_on(prompt, prompt_file(prompt), weights);
}

bool prompt_fail(Prompt *prompt, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = pdec_vformat(format, arguments);
    va_end(arguments);
    pdec_report(&prompt->diagnostics, (PdecMessage){.help = help}, "%s", text);
    free(text);
    return false;
}

bool prompt_undo(Prompt *prompt, const char *) {
    if (prompt->past_count == 0)
        return prompt_fail(prompt, nullptr, "there is nothing to undo");
    const State earlier = prompt->past[prompt->past_count - 1];
    if (!live_update(&prompt->live, (PdecText){earlier.path, earlier.text}, prompt->arena, &prompt->diagnostics))
        return false;
    fprintf(stderr, "back to the earlier %s\n", earlier.weights == prompt->state.weights ? "program" : "weights");
    release_state(&prompt->state);
    prompt->state = earlier;
    prompt->past_count--;
    forget_training(prompt);
    return true;
}

bool prompt_reset(Prompt *prompt, const char *) {
    if (prompt->state.weights)
        prompt_set_weights(prompt, nullptr);
    fputs("the next training starts afresh\n", stderr);
    return true;
}

/* A minus sign can stand before a name in an expression too, so the only short flag is `-o`. */
static bool starts_flag(const char *word) {
    return (strncmp(word, "--", 2) == 0 && isalpha((unsigned char)word[2])) || strncmp(word, "-o ", 3) == 0;
}

/* Spaces part the words, except between quotes and beside `=` or a comma. */
static PdecWords split_words(const char *text, PdecArena *arena) {
    PdecWords words = {};
    char *end = PDEC_MAKE(arena, char, strlen(text) + 1);
    while (*(text += strspn(text, " \t\n"))) {
        PDEC_PUSH(arena, words.items, words.count, end);
        for (bool is_quoted = false; *text;) {
            const size_t gap = is_quoted ? 0 : strspn(text, " \t\n");
            if (gap && (!text[gap] || (!strchr("=,", text[-1]) && !strchr("=,", text[gap]))))
                break;
            is_quoted ^= *text == '"';
            if (!gap && *text != '"')
                *end++ = *text;
            text += pdec_max(gap, 1);
        }
        end++;
    }
    return words;
}

PdecExit prompt_flags(Prompt *prompt, const PdecCommandLine *line, const char *argument, const char **subject) {
    const char *flags = argument;
    while (*flags && !((flags == argument || isspace((unsigned char)flags[-1])) && starts_flag(flags)))
        flags++;
    *subject = pdec_arena_format(prompt->arena, "%.*s", (int)(flags - argument), argument);
    PdecWords words = split_words(pdec_arena_format(prompt->arena, "command %s", flags), prompt->arena), operands;
    return pdec_flags_parse(line, (int)words.count, (char **)words.items, prompt->arena, &operands);
}
