#include "run/lockstep.h"

#include "base/blas.h"
#include "base/memory.h"
#include "base/random.h"
#include "run/settings.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROBES = 8192 /* two good versions of a function differ at about one argument in a thousand */
};

void pdec_lockstep_threads(const PdecRanks *ranks, size_t asked) {
    size_t threads = asked ? asked : (size_t)omp_get_max_threads();
    if (ranks && !asked && !getenv("OMP_NUM_THREADS"))
        threads = pdec_min(threads, ranks->cores);
    omp_set_num_threads((int)-pdec_ranks_most(ranks, -(double)threads));
}

/* glibc picks its functions by processor before `main`, and cannot be made to pick again. */
static bool round_alike(const PdecRanks *ranks) {
    double (*values)[5] = pdec_allocate(PROBES, sizeof *values);
    for (size_t i = 0; i < PROBES; i++) {
        const double x = 8 * pdec_uniform(0, i);
        memcpy(values[i], (double[]){exp(x), log(x), pow(x, x), sin(x), cos(x)}, sizeof *values);
    }
    const bool is_alike = pdec_ranks_agree(ranks, values, PROBES * sizeof *values);
    free(values);
    return is_alike;
}

/* Takes over the reference. */
static bool agree_on(const PdecRanks *ranks, json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    const bool is_agreed = pdec_ranks_agree(ranks, text, strlen(text));
    free(text);
    json_decref(value);
    return is_agreed;
}

/* A table may have another path on each node. */
static json_t *table_hashes(const json_t *manifest) {
    const json_t *tables = json_object_get(manifest, "tables");
    json_t *hashes = json_array();
    for (size_t t = 0; t < json_array_size(tables); t++)
        json_array_append(hashes, json_object_get(json_array_get(tables, t), "hash"));
    return hashes;
}

static const char *find_difference(const PdecSession *session, const PdecSchedule *schedule, const json_t *manifest,
                                   bool resumes) {
    static const char *const keys[] = {"pdec", "program_hash", "precision", "seed", "constants"};
    const PdecRanks *ranks = session->training.instance->ranks;
    const PdecModel *given = session->training.model;
    json_t *options = json_pack("[o, f, b]", pdec_schedule_describe(schedule, true), schedule->seconds, resumes);
    for (size_t k = 0; k < PDEC_LENGTH(keys); k++)
        json_array_append(options, json_object_get(manifest, keys[k]));
    if (!agree_on(ranks, options))
        return "program and options";
    if (!agree_on(ranks, table_hashes(manifest)))
        return "tables";
    const size_t weights = given ? given->weight_count : 0;
    return pdec_ranks_agree(ranks, given ? (const void *)given->weights : "", weights * sizeof(double))
               ? nullptr
               : "model from --init";
}

bool pdec_lockstep_begin(const PdecSession *session, const PdecSchedule *schedule, const json_t *manifest, bool resumes,
                         PdecDiagnostics *diagnostics) {
    const PdecRanks *ranks = session->training.instance->ranks;
    pdec_blas_hold((PdecIsa)pdec_ranks_most(ranks, pdec_isa_of_host()));
    if (!round_alike(ranks)) {
        pdec_report(diagnostics,
                    (PdecMessage){.help = "use nodes with one version of glibc; where some lack AVX2, give every rank "
                                          "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA4"},
                    "the ranks' `exp`, `log` and `sin` do not round alike");
        return false;
    }
    const char *difference = find_difference(session, schedule, manifest, resumes);
    if (difference)
        pdec_report(diagnostics,
                    (PdecMessage){.help = "give every rank the same command, and every node the same files"},
                    "the ranks do not have the same %s", difference);
    return !difference;
}
