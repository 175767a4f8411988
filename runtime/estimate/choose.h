/* The points on which the terms are linearised. */
#ifndef PDEC_ESTIMATE_CHOOSE_H
#define PDEC_ESTIMATE_CHOOSE_H

#include "train/method.h"

/* A new array with a batch for each term, or nullptr for a reference: about `rows` rows in all, and up to `table_rows`
 * more from tables. A constraint's points are chosen from many more, half of them evenly and half where the loaded
 * model violates it most, and their weights make up for that. With `is_thorough` they are chosen from the verdict's
 * own, so that they show whatever that saw. */
PdecBatch **pdec_choose_points(const PdecTraining *training, size_t rows, size_t table_rows, bool is_thorough);

#endif
