/* What pdec carries inside itself for linking trainers: so it can be moved as one file, and a trainer never gets a
 * runtime of another version. */
#ifndef PDEC_TRAINER_PARTS_H
#define PDEC_TRAINER_PARTS_H

#include <stddef.h>

extern const unsigned char runtime_archive[];
extern const size_t runtime_archive_size;

/* As C, because MPIs differ in their binary interfaces, and pdec itself is built without any. */
extern const unsigned char mpi_source[];
extern const size_t mpi_source_size;

#endif
