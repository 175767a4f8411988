/* The runtime's archive, which pdec carries inside itself: so it can be moved as one file, and a trainer never gets a
 * runtime of another version. */
#ifndef PDEC_TRAINER_ARCHIVE_H
#define PDEC_TRAINER_ARCHIVE_H

#include <stddef.h>

extern const char runtime_archive[];
extern const size_t runtime_archive_size;

#endif
