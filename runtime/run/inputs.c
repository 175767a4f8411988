#include "run/inputs.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The name in NAME=VALUE, without the spaces around it. */
static const char *name_of(const char *assignment, PdecArena *arena) {
    assignment += strspn(assignment, " ");
    size_t length = strcspn(assignment, "=");
    while (length && assignment[length - 1] == ' ')
        length--;
    return pdec_arena_format(arena, "%.*s", (int)length, assignment);
}

static bool take(const char **at, char mark) {
    *at += strspn(*at, " ");
    if (**at != mark)
        return false;
    *at += mark != '\0';
    return true;
}

static bool read_values(const PdecConstant *constant, const char *at, double *given) {
    if (constant->is_vector && !take(&at, '['))
        return false;
    for (size_t i = 0; i < constant->size; i++) {
        if (i && !take(&at, ','))
            return false;
        char *end = nullptr;
        given[constant->first + i] = strtod(at, &end);
        if (end == at || !isfinite(given[constant->first + i]))
            return false;
        at = end;
    }
    return (!constant->is_vector || take(&at, ']')) && take(&at, '\0');
}

static bool set_constant(const PdecProgram *program, const char *assignment, double *given, PdecArena *arena) {
    const char *name = name_of(assignment, arena), *value = strchr(assignment, '=') + 1, *names = "";
    for (const PdecConstant *constant = program->constants; constant < program->constants + program->constant_count;
         constant++) {
        names = pdec_arena_format(arena, "%s%s `%s`", names, *names ? "," : "its constants are", constant->name);
        if (strcmp(constant->name, name) != 0)
            continue;
        if (constant->fixes_shape)
            pdec_usage_error("build the trainer again, with this --set", "`%s` fixes the shape of the compiled code",
                             name);
        else if (read_values(constant, value, given))
            return true;
        else if (constant->is_vector)
            pdec_usage_error(nullptr, "`%s` takes %zu numbers, as [1, 2, ...], not `%s`", name, constant->size, value);
        else
            pdec_usage_error(nullptr, "`%s` takes a number, not `%s`", name, value);
        return false;
    }
    pdec_usage_error(*names ? names : nullptr, "the program has no constant `%s`", name);
    return false;
}

double *pdec_constants_given(const PdecProgram *program, PdecWords sets, PdecArena *arena) {
    double *given = PDEC_MAKE(arena, double, program->constant_total + 1);
    for (size_t i = 0; i < program->constant_total; i++)
        given[i] = NAN;
    for (size_t s = 0; s < sets.count; s++)
        if (!set_constant(program, sets.items[s], given, arena))
            return nullptr;
    return given;
}

/* Returns how many files were swapped: the one of that path, or else those of that name in any folder. */
static size_t swap_file(const PdecProgram *program, const char *old, const char *new, bool by_name,
                        PdecFileContent *files) {
    size_t count = 0;
    for (size_t f = 0; f < program->file_count; f++)
        if (!strcmp(by_name ? basename(program->files[f].path) : program->files[f].path, old)) {
            files[f] = (PdecFileContent){.path = new};
            count++;
        }
    return count;
}

PdecFileContent *pdec_files_choose(const PdecProgram *program, PdecWords swaps, const PdecFileContent *embedded,
                                   PdecArena *arena) {
    PdecFileContent *files = PDEC_MAKE(arena, PdecFileContent, program->file_count + 1);
    const char *names = "";
    for (size_t f = 0; f < program->file_count; f++) {
        char *path = pdec_path_beside(program->path, program->files[f].path);
        files[f] = embedded ? embedded[f] : (PdecFileContent){.path = pdec_arena_format(arena, "%s", path)};
        names = pdec_arena_format(arena, "%s%s %s", names, f ? "," : "it reads", program->files[f].path);
        free(path);
    }
    for (size_t s = 0; s < swaps.count; s++) {
        const char *old = name_of(swaps.items[s], arena), *new = strchr(swaps.items[s], '=') + 1;
        if (swap_file(program, old, new, false, files))
            continue;
        const size_t count = swap_file(program, old, new, true, files);
        if (count != 1) {
            pdec_usage_error(*names ? names : nullptr, "the program reads %s named %s",
                             count ? "several files" : "no file", old);
            return nullptr;
        }
    }
    return files;
}

bool pdec_file_is_external(const PdecProgram *program, size_t file) {
    for (size_t e = 0; e < program->external_count; e++)
        if (program->externals[e].file == file)
            return true;
    return false;
}
