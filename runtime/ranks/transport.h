/* How the processes of one job, its *ranks*, reach each other. `pdec build --mpi` compiles this header with mpi.c, so
 * it includes no other of the project's. A cluster's mpicc may wrap an old compiler, so both keep to C11. */
#ifndef PDEC_RANKS_TRANSPORT_H
#define PDEC_RANKS_TRANSPORT_H

#include <stddef.h>

/* Every rank makes the same calls in the same order, from its main thread, and all get the same bits. */
typedef struct {
    size_t rank, count;
    size_t cores; /* this rank's part of those that it shares with its neighbours on a node */
    void (*sum)(double *numbers, size_t count);
    void (*maximum)(double *numbers, size_t count);
    /* Of an array of 8-byte words, rank r has those from starts[r] to starts[r + 1]. Then each rank has them all. */
    void (*gather)(void *words, const size_t *starts);
    void (*leave)(void);
} PdecRanks;

/* Joins the job and fills in `ranks`. Returns it, or NULL in a trainer that was built without MPI. */
const PdecRanks *pdec_ranks_join(PdecRanks *ranks);

#endif
