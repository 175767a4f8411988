#include "run/progress.h"

#include "base/utf8.h"
#include "run/settings.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_COLUMNS = 80
};

constexpr double live_interval = 0.1;

PdecProgress pdec_progress_create(FILE *stream, const PdecSchedule *schedule) {
    return (PdecProgress){.stream = stream, .schedule = schedule, .is_live = isatty(fileno(stream))};
}

/* The bytes of the first `columns` characters. */
static int fit(const char *text, size_t columns) {
    const char *at = text;
    for (size_t seen = 0; *at; at++)
        if (!pdec_continues_character(*at) && seen++ == columns)
            break;
    return (int)(at - text);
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
    char *text = nullptr;
    size_t length = 0;
    FILE *line = open_memstream(&text, &length);
    if (!line)
        return;
    describe_step(line, progress, session, report, session->training.step > 1 ? remaining : (double)NAN);
    fclose(line);
    if (progress->is_live) {
        struct winsize size = {};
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
