/* The one file that knows MPI, and no part of the runtime's archive. pdec carries its text, and `pdec build --mpi`
 * compiles that with the user's mpicc, behind the text of the header. An error in MPI itself ends the job. */
#ifndef PDEC_RANKS_TRANSPORT_H
#include "ranks/transport.h"
#endif

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEADER_SECONDS = 5 /* in which the leader's failure would have ended every rank */
};

static int own_rank(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static int rank_count(MPI_Comm group) {
    int count = 0;
    MPI_Comm_size(group, &count);
    return count;
}

/* MPI counts in `int`, which reaches 16 GiB of words; the limits on tables and on a step's memory are lower. */
static void sum(double *numbers, size_t count) {
    MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void maximum(double *numbers, size_t count) {
    MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static void gather(void *words, const size_t *starts) {
    const int ranks = rank_count(MPI_COMM_WORLD);
    int counts[ranks], offsets[ranks];
    for (int r = 0; r < ranks; r++) {
        offsets[r] = (int)starts[r];
        counts[r] = (int)(starts[r + 1] - starts[r]);
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, words, counts, offsets, MPI_UINT64_T, MPI_COMM_WORLD);
}

static void leave(void) {
    MPI_Finalize();
}

/* A rank that runs out of memory cannot agree with the others on who says so. They mostly run out together, so the
 * leader gets the first word. A signal in the meantime means that it has had it. */
static void abort_job(void) {
    if (own_rank() > 0 && nanosleep(&(struct timespec){.tv_sec = LEADER_SECONDS}, NULL))
        return;
    fflush(stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* Launchers may bind several ranks to one socket, or none at all. */
static size_t count_cores(void) {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    cpu_set_t cores = {0};
    sched_getaffinity(0, sizeof cores, &cores);
    MPI_Allreduce(MPI_IN_PLACE, &cores, (int)sizeof cores, MPI_BYTE, MPI_BOR, node);
    const int share = CPU_COUNT(&cores) / rank_count(node);
    MPI_Comm_free(&node);
    return share > 0 ? (size_t)share : 1;
}

const PdecRanks *pdec_ranks_join(PdecRanks *ranks) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    at_quick_exit(abort_job);
    *ranks =
        (PdecRanks){(size_t)own_rank(), (size_t)rank_count(MPI_COMM_WORLD), count_cores(), sum, maximum, gather, leave};
    return ranks;
}
