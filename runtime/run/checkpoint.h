/* checkpoint.safetensors: the arrays of a session's state, which are all that training needs to go on. */
#ifndef PDEC_RUN_CHECKPOINT_H
#define PDEC_RUN_CHECKPOINT_H

#include "run/folder.h"
#include "train/session.h"

/* Each reports and returns false on a failure. */
bool pdec_checkpoint_write(const PdecFolder *folder, const PdecSession *session);

/* Of several ranks, only the leader has a folder, and passes the checkpoint on. */
bool pdec_checkpoint_restore(const PdecFolder *folder, PdecSession *session);

#endif
