/* The linker takes this from the runtime's archive only for a trainer that mpi.c is no part of. */
#include "ranks/transport.h"

const PdecRanks *pdec_ranks_join(PdecRanks *) {
    return nullptr;
}
