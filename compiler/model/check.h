/* The front half of the compiler: text becomes a Problem. */
#ifndef PDEC_MODEL_CHECK_H
#define PDEC_MODEL_CHECK_H

#include "base/diagnostic.h"
#include "model/problem.h"

typedef struct {
    PdecText file;
    const char *const *settings; /* NAME=VALUE, as given to --set */
    size_t setting_count;
    const char *const *outputs; /* expressions that replace the program's outputs, as given to `eval` */
    size_t output_count;
    bool is_partial; /* the program is still being typed, so that it may lack terms and conditions */
} CheckRequest;

/* Reports every mistake, and returns nullptr if there was one. */
Problem *problem_check(const CheckRequest *request, PdecDiagnostics *diagnostics);

/* Counts from 0 through all built-in names, and then gives nullptr. */
const char *builtin_name(size_t index);

#endif
