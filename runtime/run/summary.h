/* summary.json: a run's outcome, for programs to read. */
#ifndef PDEC_RUN_SUMMARY_H
#define PDEC_RUN_SUMMARY_H

#include "run/record.h"

json_t *pdec_summary_create(const PdecRecord *record, const PdecVerdict *verdict);

#endif
