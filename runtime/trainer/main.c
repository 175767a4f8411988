/* A trainer's entry. The linker takes it from the runtime's archive only for a program without a `main` of its own. */
#include "base/clock.h"
#include "base/memory.h"
#include "run/run.h"
#include "run/voice.h"
#include "trainer/trainer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHOWN = 6 /* components of a vector, in help */
};

/* The widest instruction set that the trainer holds and every rank's processor runs, or PDEC_ISA_COUNT. */
static PdecIsa choose_isa(const PdecRanks *ranks) {
    PdecIsa isa = 0;
    while (isa < PDEC_ISA_COUNT && pdec_ranks_any(ranks, !pdec_trainer_codes[isa] || !pdec_isa_runs_here(isa)))
        isa++;
    return isa;
}

static const char *list_isas(PdecArena *arena) {
    const char *names = "";
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        if (pdec_trainer_codes[isa])
            names = pdec_arena_format(arena, "%s%s%s", names, *names ? ", " : "", pdec_isa_name(isa));
    return names;
}

static void describe_constant(FILE *stream, const PdecConstant *constant) {
    fprintf(stream, "\n  %s = %s", constant->name, constant->is_vector ? "[" : "");
    for (size_t i = 0; i < pdec_min(constant->size, MOST_SHOWN); i++)
        fprintf(stream, "%s%.10g", i ? ", " : "", pdec_trainer.constants[constant->first + i]);
    if (constant->size > MOST_SHOWN)
        fprintf(stream, ", ... %zu in all", constant->size);
    fprintf(stream, "%s%s", constant->is_vector ? "]" : "", constant->fixes_shape ? " (fixed when built)" : "");
}

/* Whoever is handed a trainer may not have its program, so the help names all that can be changed. */
static char *describe(PdecIsa isa, PdecArena *arena) {
    const PdecProgram *program = pdec_trainer.program;
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, "Trains %s in %s, and writes a run folder.\nIt holds code for %s; this processor runs %s.",
            program->path, program->precision == PDEC_F32 ? "f32" : "f64", list_isas(arena),
            isa < PDEC_ISA_COUNT ? pdec_isa_name(isa) : "none of that");
    if (program->constant_count)
        fputs("\n\nconstants, for --set:", stream);
    for (size_t c = 0; c < program->constant_count; c++)
        describe_constant(stream, &program->constants[c]);
    if (program->file_count)
        fputs("\n\ntables inside, for --file:", stream);
    for (size_t f = 0; f < program->file_count; f++)
        fprintf(stream, "\n  %s (%zu bytes)", program->files[f].path, pdec_trainer.files[f].size);
    fclose(stream);
    return text;
}

static PdecExit check_processor(PdecArena *arena) {
    if (choose_isa(nullptr) < PDEC_ISA_COUNT)
        return PDEC_PROCEED;
    const char *help =
        pdec_arena_format(arena, "build it again with --cpu %s, or without --cpu", pdec_isa_name(pdec_isa_of_host()));
    pdec_report(&(PdecDiagnostics){.stream = stderr}, (PdecMessage){.help = help},
                "this trainer holds code for %s, which this processor cannot run", list_isas(arena));
    return PDEC_EXIT_ERROR;
}

static PdecExit read_options(int argc, char **argv, PdecRunOptions *options, PdecArena *arena) {
    char *about = describe(choose_isa(nullptr), arena);
    const PdecFlagGroup groups[] = {pdec_run_flags(options), pdec_settings_flags(&options->training)};
    const PdecCommandLine line = {argv[0], "", about, 0, 0, groups, PDEC_LENGTH(groups)};
    PdecWords operands;
    const PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    free(about);
    return status;
}

static PdecExit train(const PdecRanks *ranks, const PdecRunOptions *options, double started) {
    const PdecIsa isa = choose_isa(ranks);
    if (isa == PDEC_ISA_COUNT) {
        pdec_report(&(PdecDiagnostics){.stream = stderr}, (PdecMessage){.help = "start the same trainer on every rank"},
                    "the ranks' trainers have no instruction set in common");
        return PDEC_EXIT_ERROR;
    }
    const PdecJob job = {.program = pdec_trainer.program,
                         .code = pdec_trainer_codes[isa],
                         .embedded = pdec_trainer.files,
                         .compiled_sets = {pdec_trainer.sets, pdec_trainer.set_count},
                         .ranks = ranks,
                         .started = started};
    return pdec_run(&job, options);
}

int main(int argc, char **argv) {
    const double started = pdec_clock();
    const PdecRanks *joined = pdec_ranks_join(&(PdecRanks){});
    const PdecRanks *ranks = pdec_ranks_count(joined) > 1 ? joined : nullptr;
    pdec_voice_hold(ranks);
    PdecArena *arena = pdec_arena_create();
    PdecRunOptions options = {};
    PdecExit status = read_options(argc, argv, &options, arena);
    status = pdec_voice_settle(ranks, status == PDEC_PROCEED ? check_processor(arena) : status);
    if (status == PDEC_PROCEED)
        status = train(ranks, &options, started);
    pdec_arena_destroy(arena);
    pdec_voice_drop(ranks);
    if (joined)
        joined->leave();
    return status;
}
