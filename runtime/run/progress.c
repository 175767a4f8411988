#include "run/progress.h"

#include "base/memory.h"
#include "run/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_COLUMNS = 80,
    MOST_SHOWN_COMPONENTS = 6
};

static const double live_interval = 0.1;

PdecProgress pdec_progress_create(FILE *stream, const PdecSchedule *schedule) {
    return (PdecProgress){.stream = stream, .schedule = schedule, .is_live = isatty(fileno(stream))};
}

/* The bytes of the first `columns` characters. */
static int fit(const char *text, size_t columns) {
    const char *at = text;
    for (size_t seen = 0; *at; at++)
        if (((unsigned char)*at & 0xc0) != 0x80 && seen++ == columns)
            break;
    return (int)(at - text);
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void describe_step(FILE *line, const PdecProgress *progress, const PdecSession *session,
                          const PdecStepReport *report, double remaining) {
    const PdecProgram *program = session->training.instance->program;
    fputs(pdec_method_name(progress->schedule->stages[session->stage].settings.method), line);
    if (progress->schedule->count > 1)
        fprintf(line, " %zu/%zu", session->stage + 1, progress->schedule->count);
    fprintf(line, "  step %zu  %.1f s", session->training.step, session->seconds);
    if (!isnan(remaining))
        fprintf(line, ", %.0f s left", remaining);
    fprintf(line, "  loss %.2e", report->loss);
    for (size_t t = 0; t < program->term_count; t++) {
        if (!isnan(report->rms[t]))
            fprintf(line, "  %s %.1e", program->terms[t].name, report->rms[t]);
        if (!isnan(report->multipliers[t]))
            fprintf(line, " (λ %.3g)", report->multipliers[t]);
    }
    for (size_t u = 0; u < program->unknown_count; u++)
        if (!program->unknowns[u].is_vector)
            fprintf(line, "  %s = %.6g", program->unknowns[u].name,
                    pdec_model_unknown(session->training.model, program->unknowns[u].first));
}

void pdec_progress_step(void *context, const PdecSession *session, const PdecStepReport *report, double remaining) {
    PdecProgress *progress = context;
    if (session->seconds < progress->due && session->training.step > 1)
        return;
    /* A log gets a line a second at first, and one a minute in the end. */
    progress->due = session->seconds + (progress->is_live ? live_interval : fmin(60, fmax(1, session->seconds / 10)));
    char *text = NULL;
    size_t length = 0;
    FILE *line = open_memstream(&text, &length);
    if (!line)
        return;
    describe_step(line, progress, session, report, session->training.step > 1 ? remaining : (double)NAN);
    fclose(line);
    if (progress->is_live) {
        struct winsize size = {0};
        ioctl(fileno(progress->stream), TIOCGWINSZ, &size);
        fprintf(progress->stream, "\r%.*s\033[K", fit(text, (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1U), text);
        progress->is_showing = true;
    } else
        fprintf(progress->stream, "%s\n", text);
    fflush(progress->stream);
    free(text);
}

void pdec_progress_clear(PdecProgress *progress) {
    if (progress->is_showing)
        fputs("\r\033[K", progress->stream);
    progress->is_showing = false;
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
        fprintf(stream, "%12.2e%12.2e%12.2e  %s", measure->rms, measure->max, measure->relative,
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

static void print_value(FILE *stream, const char *name, const double *values, size_t count, bool is_vector) {
    fprintf(stream, "%s = %s", name, is_vector ? "[" : "");
    for (size_t i = 0; i < pdec_min(count, MOST_SHOWN_COMPONENTS); i++)
        fprintf(stream, "%s%.9g", i ? ", " : "", values[i]);
    fprintf(stream, "%s%s\n", count > MOST_SHOWN_COMPONENTS ? ", ..." : "", is_vector ? "]" : "");
}

static void print_values(FILE *stream, const PdecModel *model, const PdecVerdict *verdict) {
    const PdecProgram *program = model->program;
    size_t lines = 0;
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++) {
        double values[MOST_SHOWN_COMPONENTS] = {0};
        for (size_t i = 0; i < pdec_min(unknown->size, MOST_SHOWN_COMPONENTS); i++)
            values[i] = pdec_model_unknown(model, unknown->first + i);
        fputs(lines++ ? "" : "\n", stream);
        print_value(stream, unknown->name, values, unknown->size, unknown->is_vector);
    }
    for (size_t o = 0; o < program->output_count; o++) {
        const size_t count = program->kernels[program->outputs[o].kernel].component_count;
        if (!verdict->outputs[o])
            continue;
        fputs(lines++ ? "" : "\n", stream);
        print_value(stream, program->outputs[o].name, verdict->outputs[o], count, count > 1);
    }
}

void pdec_verdict_print(FILE *stream, const PdecVerdict *verdict, const PdecSession *session) {
    fprintf(stream, "%s after %zu step%s and %.1f s\n", pdec_status_name(verdict->status), session->steps,
            session->steps == 1 ? "" : "s", session->seconds);
    print_terms(stream, session->training.instance->program, verdict, false);
    print_terms(stream, session->training.instance->program, verdict, true);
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
        pdec_report(diagnostics,
                    (PdecMessage){is_stopped, pdec_program_text(program), program->terms[t].span, NULL, help},
                    "`%s` does not hold: it is off by %.3g%% of its size, and by %.3g%s", program->terms[t].name,
                    100 * term->measure.relative, term->measure.max, point);
        free(point);
        help = NULL;
    }
}

void pdec_verdict_report(const PdecVerdict *verdict, const PdecSession *session, const char *way_on,
                         PdecDiagnostics *diagnostics) {
    report_status(verdict, session, way_on, diagnostics);
    const PdecText file = pdec_program_text(session->training.instance->program);
    for (const PdecCoarseIntegral *integral = verdict->coarse; integral < verdict->coarse + verdict->coarse_count;
         integral++)
        pdec_report(diagnostics,
                    (PdecMessage){true, file, integral->span, NULL,
                                  "give `integral` more `nodes`, or split it at a kink or a peak"},
                    "twice as many nodes change `%s` by %.1e of its size", integral->name, integral->change);
}
