#include "cli/repl/live.h"

#include "base/clock.h"
#include "cli/repl/outline.h"

#include <stdlib.h>
#include <string.h>

Problem *live_check(const CheckRequest *request, PdecDiagnostics *diagnostics) {
    Problem *problem = problem_check(request, &(PdecDiagnostics){});
    return problem ? problem : problem_check(request, diagnostics);
}

/* The lines must agree too, since messages about training are located in the compiled text. */
static bool differ_in_constants_alone(const Outline *a, const Outline *b) {
    for (size_t p = 0; a->count == b->count && p < a->count; p++) {
        const Part *x = &a->parts[p], *y = &b->parts[p];
        if (x->statement->keyword != y->statement->keyword)
            return false;
        const bool is_same = x->statement->keyword == KEYWORD_CONST
                                 ? strcmp(x->names.items[0]->text, y->names.items[0]->text) == 0
                                 : strcmp(outline_slice(a, x->span), outline_slice(b, y->span)) == 0;
        if (!is_same)
            return false;
    }
    return a->count == b->count && outline_line(a, strlen(a->text)) == outline_line(b, strlen(b->text));
}

static bool shapes_agree(const Problem *old, const Problem *new, const double *values) {
    double *before = problem_constants(old);
    bool agree = true;
    for (size_t c = 0; agree && c < old->program.constant_count; c++) {
        const PdecConstant *a = &old->program.constants[c], *b = &new->program.constants[c];
        agree = a->size == b->size && a->is_vector == b->is_vector;
        for (size_t i = a->first; agree && a->fixes_shape && i < a->first + a->size; i++)
            agree = before[i] == values[i];
    }
    free(before);
    return agree;
}

static bool code_serves(const Compiled *compiled, const Problem *problem, const double *values, PdecArena *arena) {
    if (!compiled || strcmp(compiled->program->path, problem->program.path) != 0)
        return false;
    const Outline old = outline_read(arena, compiled->program->text), new = outline_read(arena, problem->program.text);
    return differ_in_constants_alone(&old, &new) && shapes_agree(compiled->problem, problem, values);
}

/* A finished program gets the code that `pdec run` would give it, with the checks that only a whole one allows. */
static Compiled *compile_as_far_as_it_goes(PdecText file, PdecPrecision precision, PdecDiagnostics *diagnostics) {
    const CheckRequest whole = {.file = file}, partial = {.file = file, .is_partial = true};
    Compiled *compiled = compile(&whole, precision, pdec_isa_of_host(), &(PdecDiagnostics){});
    if (!compiled)
        compiled = compile(&partial, precision, pdec_isa_of_host(), &(PdecDiagnostics){});
    return compiled ? compiled : compile(&partial, precision, pdec_isa_of_host(), diagnostics);
}

static bool install(Live *live, Compiled *compiled, const double *given, PdecDiagnostics *diagnostics) {
    PdecInstance *instance = pdec_instance_create(compiled->program, compiled->code, given, nullptr, diagnostics);
    if (instance) {
        pdec_instance_destroy(live->instance);
        live->instance = instance;
    }
    if (compiled != live->compiled)
        compiled_destroy(instance ? live->compiled : compiled);
    live->compiled = instance ? compiled : live->compiled;
    return instance != nullptr;
}

bool live_update(Live *live, PdecText file, PdecArena *arena, PdecDiagnostics *diagnostics) {
    Problem *problem = live_check(&(CheckRequest){.file = file, .is_partial = true}, diagnostics);
    if (!problem)
        return false;
    double *values = problem_constants(problem);
    bool is_built = false;
    if (code_serves(live->compiled, problem, values, arena)) {
        const bool is_as_compiled = strcmp(live->compiled->program->text, file.text) == 0;
        is_built = install(live, live->compiled, is_as_compiled ? nullptr : values, diagnostics);
    } else {
        const double started = pdec_clock();
        Compiled *compiled = compile_as_far_as_it_goes(file, live->precision, diagnostics);
        live->compile_seconds = pdec_clock() - started;
        is_built = compiled && install(live, compiled, nullptr, diagnostics);
    }
    free(values);
    problem_destroy(problem);
    return is_built;
}

void live_release(Live *live) {
    pdec_instance_destroy(live->instance);
    compiled_destroy(live->compiled);
}
