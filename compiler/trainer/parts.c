#include "trainer/parts.h"

const unsigned char runtime_archive[] = {
#embed RUNTIME_ARCHIVE
};
const size_t runtime_archive_size = sizeof runtime_archive;

const unsigned char mpi_source[] = {
#embed "../../runtime/ranks/transport.h" suffix(, )
#embed "../../runtime/ranks/mpi.c"
};
const size_t mpi_source_size = sizeof mpi_source;
