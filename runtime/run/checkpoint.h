/* checkpoint.safetensors: the arrays of a session's state, which are all that training needs to go on. */
#ifndef PDEC_RUN_CHECKPOINT_H
#define PDEC_RUN_CHECKPOINT_H

#include "run/folder.h"
#include "train/loop.h"

/* Each reports and returns false on a failure. */
bool pdec_checkpoint_write(const PdecFolder *folder, const PdecSession *session);
bool pdec_checkpoint_restore(const PdecFolder *folder, PdecSession *session);

#endif
