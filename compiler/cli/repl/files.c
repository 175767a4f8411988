/* Programs and runs, to and from files. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/repl/prompt.h"
#include "cli/repl/rewrite.h"
#include "run/saved.h"
#include "save.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No shell stands between the user and the prompt, so quotes and `~/` are read here. */
static const char *path_in(const Prompt *prompt, const char *argument) {
    const size_t length = strlen(argument);
    if (length > 1 && argument[0] == '"' && argument[length - 1] == '"')
        argument = pdec_arena_format(prompt->arena, "%.*s", (int)length - 2, argument + 1);
    const char *home = getenv("HOME");
    return home && strncmp(argument, "~/", 2) == 0 ? pdec_arena_format(prompt->arena, "%s%s", home, argument + 1)
                                                   : argument;
}

bool prompt_load(Prompt *prompt, const char *argument) {
    const PdecText file = command_read_program(path_in(prompt, argument), prompt->arena, &prompt->diagnostics);
    return file.text && prompt_set_program(prompt, file);
}

/* The weights are filed under the declarations of the run's own program, as if it had been trained here. */
static Weights *read_weights(Prompt *prompt, const PdecSavedRun *run) {
    const CheckRequest request = {.file = run->program, .settings = run->sets.items, .setting_count = run->sets.count};
    const Plan *plan = compile_plan(&request, run->precision, &prompt->diagnostics);
    Problem *problem = plan ? plan->problem : nullptr;
    PdecModel *model = problem ? pdec_saved_model(run, &problem->program, &prompt->diagnostics) : nullptr;
    const Outline outline = outline_read(prompt->arena, run->program.text);
    Weights *weights = model ? weights_create(model, &outline) : nullptr;
    pdec_model_destroy(model);
    problem_destroy(problem);
    return weights;
}

bool prompt_init(Prompt *prompt, const char *argument) {
    PdecSavedRun *run = pdec_saved_open(path_in(prompt, argument), &prompt->diagnostics);
    Weights *weights = run ? read_weights(prompt, run) : nullptr;
    pdec_saved_close(run);
    if (!weights)
        return false;
    const Outline outline = prompt_outline(prompt);
    if (prompt->live.compiled && weights_have_any(weights, prompt->live.compiled->program, &outline)) {
        prompt_set_weights(prompt, weights);
        return true;
    }
    weights_release(weights);
    return prompt_fail(prompt, "`load` its program first, or declare the networks alike",
                       "%s has no weights for this program", argument);
}

static bool are_neighbours(const char *a, const char *b) {
    char *first = pdec_path_beside(a, "."), *second = pdec_path_beside(b, ".");
    struct stat x, y;
    const bool are_same = !stat(first, &x) && !stat(second, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
    free(first);
    free(second);
    return are_same;
}

static void write_text(FILE *stream, const void *text) {
    fputs(text, stream);
}

/* A file that says something else is first copied to the next free name of PATH.1, PATH.2, ... */
static bool keep_earlier(Prompt *prompt, const char *path, const char *text) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return true;
    const char *earlier = command_read_program(path, prompt->arena, &prompt->diagnostics).text, *copy = path;
    if (!earlier || strcmp(earlier, text) == 0)
        return earlier != nullptr;
    for (size_t number = 1; access(copy, F_OK) == 0; number++)
        copy = pdec_arena_format(prompt->arena, "%s.%zu", path, number);
    if (!save_file(copy, write_text, earlier, &prompt->diagnostics))
        return false;
    printf("the earlier file is now %s\n", copy);
    return true;
}

static bool save_program(Prompt *prompt, const char *path) {
    const Outline outline = prompt_outline(prompt);
    const char *text =
        are_neighbours(path, prompt->state.path) ? outline.text : rewrite_paths(&outline, prompt->state.path);
    if (!keep_earlier(prompt, path, text) || !save_file(path, write_text, text, &prompt->diagnostics))
        return false;
    printf("wrote %s\n", path);
    return true;
}

bool prompt_save(Prompt *prompt, const char *argument) {
    const char *path = path_in(prompt, argument), *ending = strrchr(path, '.');
    if (ending && strcmp(ending, ".pde") == 0)
        return save_program(prompt, path);
    if (!*path)
        path = pdec_arena_format(prompt->arena, "%s.run", pdec_path_stem(prompt->state.path, prompt->arena));
    return prompt_save_run(prompt, path);
}
