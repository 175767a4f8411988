/* Rehearses a run, and prints the problem as it was understood. */
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/rehearsal.h"
#include "model/describe.h"
#include "model/listing.h"
#include "results/picture/gnuplot.h"
#include "results/picture/places.h"

#include <string.h>

enum {
    LINE_WIDTH = 240
};

typedef struct {
    const char *plot;
    PdecWords files;
} CheckOptions;

static void print_points(const PdecTerm *term, const PdecPlace *place, PdecExtent extent) {
    if (place->file != PDEC_NONE)
        printf("  points:  %zu rows; left out: %zu with a missing value, %zu outside the domain", extent.size,
               extent.missing_rows, extent.outside_rows);
    else if (extent.size)
        printf("  points:  %zu", extent.size);
    else
        printf("  points:  drawn in %zu dimension%s, from a measure of %.4g", extent.dimension,
               extent.dimension == 1 ? "" : "s", extent.measure);
    if (term->points)
        printf("; %zu are taken", term->points);
    putchar('\n');
}

/* An integral has a call site for each node. A cut at a space is never within a character. */
static void print_streams(const char *streams) {
    const char *cut = strlen(streams) > LINE_WIDTH ? memrchr(streams, ' ', LINE_WIDTH) : nullptr;
    printf("  streams: %.*s%s\n", cut ? (int)(cut - streams) : LINE_WIDTH, streams, cut ? " ..." : "");
}

static void print_problem(const Compiled *compiled, const PdecSession *session, const PdecJudge *judge) {
    const PdecProgram *program = compiled->program;
    listing_declarations(stdout, compiled->problem);
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        const char *streams = compiled->plan->stream_names[term->kernel];
        putchar('\n');
        listing_term(stdout, compiled->problem, t, LINE_WIDTH);
        printf("  place:   %s\n", describe_place(compiled->problem, term->place));
        print_points(term, &program->places[term->place],
                     pdec_source_extent(judge->references[t] ? judge->references[t] : session->training.sources[t]));
        if (*streams)
            print_streams(streams);
    }
    putchar('\n');
    listing_outputs(stdout, compiled->problem, LINE_WIDTH);
}

static PdecExit check_compiled(const Compiled *compiled, const CheckOptions *options, PdecArena *arena,
                               PdecDiagnostics *diagnostics) {
    Rehearsal rehearsal;
    const PdecExit status = rehearsal_start(&rehearsal, compiled, options->files, arena, diagnostics);
    if (status == PDEC_PROCEED)
        print_problem(compiled, rehearsal.session, rehearsal.judge);
    if (rehearsal.session && options->plot)
        places_plot(rehearsal.instance, options->plot, diagnostics);
    rehearsal_end(&rehearsal);
    if (status != PDEC_PROCEED)
        return status;
    return diagnostics->error_count ? PDEC_EXIT_ERROR : PDEC_EXIT_SUCCESS;
}

PdecExit command_check(int argc, char **argv, PdecArena *arena) {
    static const PdecFlag flags[] = {
        {"file", PDEC_FLAG_TEXTS, offsetof(CheckOptions, files), "OLD=NEW",
         .help = "read another table in place of one that the program names"},
        {"plot", PDEC_FLAG_TEXT, offsetof(CheckOptions, plot), "FILE",
         .help = "draw each term's points, as .png or .svg"},
    };
    CheckOptions options = {};
    PdecWords sets = {};
    const PdecFlagGroup groups[] = {command_set_flag(&sets),
                                    {.flags = flags, .count = PDEC_LENGTH(flags), .fields = &options}};
    const PdecCommandLine line = {.command = "pdec check",
                                  .about = "Reports the mistakes in a program and its tables, and prints each term "
                                           "with its place, points and streams.",
                                  .groups = groups,
                                  .group_count = PDEC_LENGTH(groups)};
    CheckRequest request;
    PdecExit status = command_take_program(line, argc, argv, arena, &sets, &request);
    if (status == PDEC_PROCEED)
        status = gnuplot_check_path(options.plot);
    if (status != PDEC_PROCEED)
        return status;
    PdecDiagnostics diagnostics = {.stream = stderr};
    Compiled *compiled = compile(&request, PDEC_F64, pdec_isa_of_host(), &diagnostics);
    status = compiled ? check_compiled(compiled, &options, arena, &diagnostics) : command_blame(&request);
    compiled_destroy(compiled);
    return status;
}
