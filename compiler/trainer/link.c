#include "trainer/link.h"

#include "base/memory.h"
#include "codegen/codegen.h"
#include "trainer/image.h"
#include "trainer/parts.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXECUTABLE,
    ASSEMBLY,
    BYTES,
    ARCHIVE,
    MPI_SOURCE,
    OBJECTS, /* one for each instruction set */
    FILE_COUNT = OBJECTS + PDEC_ISA_COUNT
};

typedef struct {
    PdecArena *arena;
    bool has_mpi;
    FILE *files[FILE_COUNT];
    const char *paths[FILE_COUNT];       /* which hold in a child process too */
    const char *symbols[PDEC_ISA_COUNT]; /* nullptr for those that are left out */
} Link;

static bool open_files(Link *link) {
    for (size_t f = 0; f < FILE_COUNT; f++) {
        if (!(link->files[f] = fdopen(memfd_create("pdec", 0), "w+")))
            return false;
        link->paths[f] = pdec_arena_format(link->arena, "/proc/self/fd/%d", fileno(link->files[f]));
    }
    return true;
}

static bool write_inputs(const Link *link, const PdecTrainer *trainer, const Plan *plan) {
#pragma omp parallel for schedule(dynamic)
    for (size_t isa = 0; isa < PDEC_ISA_COUNT; isa++) {
        if (!link->symbols[isa])
            continue;
        const Emitted object = codegen_emit(plan, (PdecIsa)isa, FORM_OBJECT, link->symbols[isa]);
        fwrite(object.bytes, 1, object.size, link->files[OBJECTS + isa]);
        free(object.bytes);
    }
    image_write(&(Image){link->files[ASSEMBLY], link->files[BYTES], link->paths[BYTES]}, trainer, link->symbols);
    fwrite(runtime_archive, 1, runtime_archive_size, link->files[ARCHIVE]);
    fwrite(mpi_source, 1, mpi_source_size, link->files[MPI_SOURCE]);
    for (size_t f = 0; f < FILE_COUNT; f++)
        if (fflush(link->files[f]) || ferror(link->files[f]))
            return false;
    return true;
}

static void add_words(PdecWords *command, const char *const *words, size_t count, PdecArena *arena) {
    for (size_t i = 0; i < count; i++)
        PDEC_PUSH(arena, command->items, command->count, words[i]);
}

/* The PATH chooses the MPI, as a cluster's modules expect. */
static const char *linker_of(const Link *link) {
    return link->has_mpi ? "mpicc" : LINKER;
}

static char *const *linker_command(const Link *link) {
    const char *const first[] = {linker_of(link),       "-o",    link->paths[EXECUTABLE], "-xassembler",
                                 link->paths[ASSEMBLY], "-xnone"};
    const char *const mpi[] = {"-O2", "-D_GNU_SOURCE", "-xc", link->paths[MPI_SOURCE], "-xnone"};
    const char *const last[] = {link->paths[ARCHIVE], LINK_WORDS, nullptr};
    PdecWords command = {};
    add_words(&command, first, PDEC_LENGTH(first), link->arena);
    if (link->has_mpi)
        add_words(&command, mpi, PDEC_LENGTH(mpi), link->arena);
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        if (link->symbols[isa])
            add_words(&command, &link->paths[OBJECTS + isa], 1, link->arena);
    add_words(&command, last, PDEC_LENGTH(last), link->arena);
    return (char *const *)command.items;
}

static bool run_linker(const Link *link, PdecDiagnostics *diagnostics) {
    const PdecMessage message = {
        .help = link->has_mpi ? "--mpi needs an MPI's mpicc on the PATH (on Debian: libopenmpi-dev openmpi-bin), "
                                "besides what `pdec build` needs"
                              : "`pdec build` needs gcc and the archives of OpenBLAS and Jansson (on Debian: "
                                "gcc libc6-dev libopenblas-openmp-dev libjansson-dev)"};
    pid_t child = 0;
    int status = 0;
    const int error = posix_spawnp(&child, linker_of(link), nullptr, nullptr, linker_command(link), environ);
    if (error)
        pdec_report(diagnostics, message, "cannot start %s: %s", linker_of(link), strerror(error));
    else if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status != 0)
        pdec_report(diagnostics, message, "%s could not link the trainer", linker_of(link));
    else
        return true;
    return false;
}

FILE *trainer_link(const PdecTrainer *trainer, const Plan *plan, const LinkOptions *options,
                   PdecDiagnostics *diagnostics) {
    Link link = {.arena = pdec_arena_create(), .has_mpi = options->has_mpi};
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        link.symbols[isa] =
            options->isas[isa] ? pdec_arena_format(link.arena, "pdec_code_%s", pdec_isa_name(isa)) : nullptr;
    const bool is_ready = open_files(&link) && write_inputs(&link, trainer, plan);
    if (!is_ready)
        pdec_report(diagnostics, (PdecMessage){}, "cannot prepare the linker's input: %s", strerror(errno));
    FILE *executable = is_ready && run_linker(&link, diagnostics) ? link.files[EXECUTABLE] : nullptr;
    for (size_t f = 0; f < FILE_COUNT; f++)
        if (link.files[f] && link.files[f] != executable)
            fclose(link.files[f]);
    pdec_arena_destroy(link.arena);
    return executable;
}
