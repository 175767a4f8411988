#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/rehearsal.h"
#include "run/inputs.h"
#include "trainer/link.h"
#include "trainer/output.h"

#include <string.h>

/* An executable's code reaches its data by offsets of 32 bits. */
constexpr size_t most_table_bytes = (size_t)1 << 30;

typedef struct {
    const char *out;
    PdecWords sets, files, cpus;
    PdecPrecision precision;
    LinkOptions link;
} BuildOptions;

static const PdecFlag flags[] = {
    {"out", PDEC_FLAG_TEXT, offsetof(BuildOptions, out), "TRAINER", "the executable to write (default STEM)",
     .letter = 'o'},
    {"cpu", PDEC_FLAG_TEXTS, offsetof(BuildOptions, cpus), "avx512|avx2|sse2|neon|baseline|native",
     .help = "hold code for these alone, as in avx2,sse2 (default: all of this architecture)"},
    {"file", PDEC_FLAG_TEXTS, offsetof(BuildOptions, files), "OLD=NEW",
     .help = "hold another table in place of one that the program names"},
    {"mpi", PDEC_FLAG_SWITCH, offsetof(BuildOptions, link.has_mpi), "",
     .help = "share the work among the ranks of mpirun or srun; links with mpicc"},
};

static bool choose_cpu(const char *name, bool isas[PDEC_ISA_COUNT], PdecArena *arena) {
    const char *names = "";
    PdecIsa baseline = 0;
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++) {
        if (!pdec_isa_is_native(isa))
            continue;
        if (!strcmp(name, pdec_isa_name(isa)) || (!strcmp(name, "native") && isa == pdec_isa_of_host()))
            return isas[isa] = true;
        names = pdec_arena_format(arena, "%s`%s`, ", names, pdec_isa_name(isa));
        baseline = isa;
    }
    if (!strcmp(name, "baseline"))
        return isas[baseline] = true;
    pdec_usage_error(nullptr, "--cpu takes %s`baseline` or `native` on this architecture, not `%s`", names, name);
    return false;
}

static bool choose_cpus(BuildOptions *options, PdecArena *arena) {
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        options->link.isas[isa] = options->cpus.count == 0 && pdec_isa_is_native(isa);
    for (size_t c = 0; c < options->cpus.count; c++)
        for (char *list = pdec_arena_format(arena, "%s", options->cpus.items[c]); list;)
            if (!choose_cpu(strsep(&list, ","), options->link.isas, arena))
                return false;
    return true;
}

/* Names the files as if the program lay in the current folder, so that a trainer tells nothing of where it was built.
 */
static PdecTrainer pack(const PdecInstance *instance, const BuildOptions *options, PdecArena *arena) {
    PdecProgram *program = pdec_arena_copy(arena, instance->program, 1, sizeof *program);
    program->path = basename(program->path);
    PdecFileContent *files = pdec_files_choose(program, options->files, nullptr, arena);
    for (size_t f = 0; f < program->file_count; f++)
        files[f] = (PdecFileContent){files[f].path, instance->tables[f]->bytes, instance->tables[f]->size};
    return (PdecTrainer){.program = program,
                         .files = files,
                         .file_count = program->file_count,
                         .sets = options->sets.items,
                         .set_count = options->sets.count,
                         .constants = instance->context.scalars,
                         .constant_total = program->constant_total};
}

static bool tables_fit(const PdecInstance *instance, PdecDiagnostics *diagnostics) {
    size_t total = 0;
    for (size_t f = 0; f < instance->program->file_count; f++)
        if ((total += instance->tables[f]->size) > most_table_bytes) {
            pdec_report(diagnostics,
                        (PdecMessage){.file = pdec_program_text(instance->program),
                                      .span = instance->program->files[f].span,
                                      .help = "build with --file and a few of its rows, and give the trainer the "
                                              "whole table with --file"},
                        "a trainer holds at most 1 GiB of tables");
            return false;
        }
    return true;
}

static PdecExit build(const Compiled *compiled, const BuildOptions *options, PdecArena *arena,
                      PdecDiagnostics *diagnostics) {
    Rehearsal rehearsal;
    const PdecExit status = rehearsal_start(&rehearsal, compiled, options->files, arena, diagnostics);
    FILE *executable = nullptr;
    if (status == PDEC_PROCEED && tables_fit(rehearsal.instance, diagnostics)) {
        const PdecTrainer trainer = pack(rehearsal.instance, options, arena);
        executable = trainer_link(&trainer, compiled->plan, &options->link, diagnostics);
    }
    rehearsal_end(&rehearsal);
    if (!executable)
        return status == PDEC_PROCEED ? PDEC_EXIT_ERROR : status;
    const bool is_written = output_write(options->out, executable, diagnostics);
    fclose(executable);
    if (is_written)
        printf("wrote %s\n", options->out);
    return is_written ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}

PdecExit command_build(int argc, char **argv, PdecArena *arena) {
    BuildOptions options = {};
    const PdecFlagGroup groups[] = {{.flags = flags, .count = PDEC_LENGTH(flags), .fields = &options},
                                    command_set_flag(&options.sets),
                                    command_precision_flag(&options.precision)};
    const PdecCommandLine line = {
        .command = "pdec build",
        .about = "Compiles a program, with its tables, to one executable that takes the options of `pdec run`.",
        .groups = groups,
        .group_count = PDEC_LENGTH(groups)};
    CheckRequest request;
    PdecExit status = command_take_program(line, argc, argv, arena, &options.sets, &request);
    if (status != PDEC_PROCEED)
        return status;
    if (!choose_cpus(&options, arena))
        return PDEC_EXIT_USAGE;
    if (!options.out)
        options.out = pdec_path_stem(request.file.path, arena);

    PdecDiagnostics diagnostics = {.stream = stderr};
    if (!output_is_free(options.out, &diagnostics))
        return PDEC_EXIT_ERROR;
    Compiled *compiled = compile(&request, options.precision, pdec_isa_of_host(), &diagnostics);
    status = compiled ? build(compiled, &options, arena, &diagnostics) : command_blame(&request);
    compiled_destroy(compiled);
    return status;
}
