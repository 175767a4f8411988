#include "run/outcome.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "points/domain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHOWN_COMPONENTS = 6
};

static size_t width_of(const char *text) {
    return pdec_count_characters(text, text + strlen(text));
}

static void print_name(FILE *stream, const char *name, size_t width) {
    fprintf(stream, "%s%*s", name, (int)(width - width_of(name)), "");
}

/* A reference that is zero has no relative error, and one that is constant has no R². */
static void print_comparison(FILE *stream, const PdecTermVerdict *verdict) {
    if (isfinite(verdict->relative_l2))
        fprintf(stream, "%12.2e%12.2e", verdict->relative_l2, verdict->max_error);
    else
        fprintf(stream, "%12s%12.2e", "-", verdict->max_error);
    if (isfinite(verdict->r2))
        fprintf(stream, "%14.9g", verdict->r2);
    else
        fprintf(stream, "%14s", "-");
}

static void print_term(FILE *stream, const PdecTerm *term, const PdecTermVerdict *verdict) {
    const PdecMeasure *measure = &verdict->measure;
    if (term->kind == PDEC_MINIMIZE)
        fprintf(stream, "  = %.9g", verdict->extent.measure * measure->mean);
    else if (term->kind == PDEC_REFERENCE)
        print_comparison(stream, verdict);
    else
        fprintf(stream, "%12.2e%12.2e%12.2e  %s", fabs(measure->rms), fabs(measure->max), fabs(measure->relative),
                term->kind == PDEC_DATA ? "fitted"
                : verdict->holds        ? "holds"
                                        : "DOES NOT HOLD");
    if (verdict->extent.missing_rows || verdict->extent.outside_rows)
        fprintf(stream, "  (%zu rows; left out: %zu with a missing value, %zu outside the domain)",
                verdict->extent.size, verdict->extent.missing_rows, verdict->extent.outside_rows);
    fputc('\n', stream);
}

static void print_terms(FILE *stream, const PdecProgram *program, const PdecVerdict *verdict, bool references) {
    size_t width = strlen("reference"), count = 0;
    for (size_t t = 0; t < program->term_count; t++)
        width = pdec_max(width, width_of(program->terms[t].name));
    for (size_t t = 0; t < program->term_count; t++) {
        if ((program->terms[t].kind == PDEC_REFERENCE) != references)
            continue;
        if (count++ == 0) {
            fputc('\n', stream);
            print_name(stream, references ? "reference" : "term", width);
            fputs(references ? " relative L2   max error            R²\n" : "         rms         max    relative\n",
                  stream);
        }
        print_name(stream, program->terms[t].name, width);
        print_term(stream, &program->terms[t], &verdict->terms[t]);
    }
}

static void print_errors(FILE *stream, const PdecProgram *program, const PdecEstimate *estimate) {
    size_t width = strlen("reference");
    for (size_t o = 0; o < program->output_count; o++)
        width = pdec_max(width, width_of(program->outputs[o].name));
    for (size_t o = 0; o < program->output_count; o++) {
        const PdecOutputEstimate *output = &estimate->outputs[o];
        if (o == 0) {
            fputc('\n', stream);
            print_name(stream, "output", width);
            fputs("  estimated error\n", stream);
        }
        print_name(stream, program->outputs[o].name, width);
        if (isfinite(output->error))
            fprintf(stream, "%17.0e\n", output->error);
        else
            fprintf(stream, "%17s\n", output->freedom == PDEC_DETERMINED ? "-" : "NOT UNIQUE");
    }
}

static void print_numbers(FILE *stream, const double *values, int digits, const PdecUnknown *unknown) {
    fputs(unknown->is_vector ? "[" : "", stream);
    for (size_t i = 0; i < pdec_min(unknown->size, MOST_SHOWN_COMPONENTS); i++) {
        fputs(i ? ", " : "", stream);
        if (isnan(values[i]))
            fputc('?', stream);
        else
            fprintf(stream, "%.*g", digits, values[i]);
    }
    fprintf(stream, "%s%s", unknown->size > MOST_SHOWN_COMPONENTS ? ", ..." : "", unknown->is_vector ? "]" : "");
}

static void print_unknown(FILE *stream, const PdecModel *model, const PdecUnknown *unknown,
                          const PdecEstimate *estimate) {
    double values[MOST_SHOWN_COMPONENTS] = {}, errors[MOST_SHOWN_COMPONENTS] = {};
    for (size_t i = 0; i < pdec_min(unknown->size, MOST_SHOWN_COMPONENTS); i++) {
        values[i] = pdec_model_unknown(model, unknown->first + i);
        errors[i] = estimate->unknowns[unknown->first + i].error;
    }
    fprintf(stream, "%s = ", unknown->name);
    print_numbers(stream, values, 9, unknown);
    fputs(" ± ", stream);
    print_numbers(stream, errors, 2, unknown);
    fputc('\n', stream);
}

static void print_values(FILE *stream, const PdecModel *model, const PdecVerdict *verdict) {
    const PdecProgram *program = model->program;
    size_t lines = 0;
    for (size_t u = 0; u < program->unknown_count; u++) {
        fputs(lines++ ? "" : "\n", stream);
        print_unknown(stream, model, &program->unknowns[u], verdict->estimate);
    }
    for (size_t o = 0; o < program->output_count; o++)
        if (verdict->outputs[o])
            fprintf(stream, "%s%s = %.9g\n", lines++ ? "" : "\n", program->outputs[o].name, *verdict->outputs[o]);
}

void pdec_verdict_print(FILE *stream, const PdecVerdict *verdict, const PdecSession *session) {
    fprintf(stream, "%s after %zu step%s and %.1f s\n", pdec_status_name(verdict->status), session->steps,
            session->steps == 1 ? "" : "s", session->seconds);
    print_terms(stream, session->training.instance->program, verdict, false);
    print_terms(stream, session->training.instance->program, verdict, true);
    print_errors(stream, session->training.instance->program, verdict->estimate);
    print_values(stream, session->training.model, verdict);
}

static void report_status(const PdecVerdict *verdict, const PdecSession *session, const char *way_on,
                          PdecDiagnostics *diagnostics) {
    const PdecProgram *program = session->training.instance->program;
    if (verdict->status == PDEC_DIVERGED)
        pdec_report(diagnostics,
                    (PdecMessage){.help = "try a smaller `rate`, and keep the arguments of `log`, `sqrt` and powers "
                                          "positive, with a range on an unknown or `max(..., 1e-12)`"},
                    "values stopped being finite in step %zu; the last good weights are kept", session->steps + 1);
    if (verdict->status != PDEC_UNSATISFIED && verdict->status != PDEC_STOPPED)
        return;
    const bool is_stopped = verdict->status == PDEC_STOPPED;
    const char *help = is_stopped ? way_on
                                  : "look for conditions that contradict each other there, or a network too small for "
                                    "the solution; --seconds trains for longer";
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTermVerdict *term = &verdict->terms[t];
        if (term->holds || !term->is_enforced)
            continue;
        char *point = pdec_point_describe(program, t, term->measure.worst);
        PdecMessage message = {is_stopped, pdec_program_text(program), program->terms[t].span, nullptr, help};
        if (term->plain > 0 && term->plain < PDEC_HOLDING_LIMIT) {
            message.help = is_stopped ? way_on
                                      : "this is a false minimum, or the problem is sensitive or lacks a condition; "
                                        "try another --seed, or --seconds to train for longer";
            pdec_report(diagnostics, message,
                        "`%s` does not hold: it is off by only %.3g%% of its size, and by %.3g%s, but that moves `%s` "
                        "by about %.0f%%",
                        program->terms[t].name, 100 * term->plain, term->measure.max, point,
                        program->outputs[verdict->estimate->moved].name, 100 * term->measure.relative);
        } else
            pdec_report(diagnostics, message, "`%s` does not hold: it is off by %.3g%% of its size, and by %.3g%s",
                        program->terms[t].name, 100 * term->measure.relative, term->measure.max, point);
        free(point);
        help = nullptr;
    }
}

static void report_free_outputs(const PdecProgram *program, const PdecEstimate *estimate,
                                PdecDiagnostics *diagnostics) {
    for (size_t o = 0; o < program->output_count; o++) {
        const PdecOutput *output = &program->outputs[o];
        PdecMessage message = {true, pdec_program_text(program), output->span, nullptr,
                               "if its level matters, give its value at one point, or its integral"};
        if (estimate->outputs[o].freedom == PDEC_FREE_CONSTANT)
            pdec_report(diagnostics, message, "`%s` is not unique: any constant can be added to it", output->name);
        if (estimate->outputs[o].freedom != PDEC_FREE)
            continue;
        char *point = pdec_point_text(program, program->places[output->place].uses, estimate->outputs[o].freest);
        message.help = "look for a missing condition, or add `data`; if the network is meant for part of the domain, "
                       "output `if(...)` of it";
        pdec_report(diagnostics, message, "`%s` is not unique: it can change by its own size%s%s, and no term notices",
                    output->name, *point ? ", most" : "", point);
        free(point);
    }
}

/* One message for an unknown, which names the first of its components that is meant. */
static void report_unknown(const PdecProgram *program, const PdecUnknown *unknown, const PdecEstimate *estimate,
                           bool undetermined, PdecDiagnostics *diagnostics) {
    size_t count = 0, first = 0;
    for (size_t i = unknown->size; i-- > 0;)
        if (pdec_unknown_is_flagged(&estimate->unknowns[unknown->first + i], undetermined)) {
            first = i;
            count++;
        }
    if (count == 0)
        return;
    char *name =
        unknown->is_vector ? pdec_format("%s[%zu]", unknown->name, first + 1) : pdec_format("%s", unknown->name);
    char *others = count > 1 ? pdec_format(", like %zu more of its components", count - 1) : pdec_format("%s", "");
    const char *help =
        undetermined
            ? "other values fit as well: fix it, learn only the combination that matters, or add data that depend on it"
            : "the best value may lie beyond: widen the range, or check the model";
    pdec_report(diagnostics, (PdecMessage){true, pdec_program_text(program), unknown->span, nullptr, help}, "`%s` %s%s",
                name, undetermined ? "is not determined" : "rests on a bound of its range", others);
    free(others);
    free(name);
}

void pdec_verdict_report(const PdecVerdict *verdict, const PdecSession *session, const char *way_on,
                         PdecDiagnostics *diagnostics) {
    report_status(verdict, session, way_on, diagnostics);
    const PdecProgram *program = session->training.instance->program;
    report_free_outputs(program, verdict->estimate, diagnostics);
    for (size_t u = 0; u < program->unknown_count; u++) {
        report_unknown(program, &program->unknowns[u], verdict->estimate, true, diagnostics);
        report_unknown(program, &program->unknowns[u], verdict->estimate, false, diagnostics);
    }
    const PdecText file = pdec_program_text(program);
    for (const PdecCoarseIntegral *integral = verdict->coarse; integral < verdict->coarse + verdict->coarse_count;
         integral++)
        pdec_report(diagnostics,
                    (PdecMessage){true, file, integral->span, nullptr,
                                  "give `integral` more `nodes`, or split it at a kink or a peak"},
                    "twice as many nodes change `%s` by %.1e of its size", integral->name, integral->change);
}
