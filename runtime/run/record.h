/* The files of a run folder, from what is in memory. Each call reports and returns false where a write fails. */
#ifndef PDEC_RUN_RECORD_H
#define PDEC_RUN_RECORD_H

#include "run/folder.h"
#include "run/verdict.h"

#include <jansson.h>

typedef struct {
    const PdecSession *session;
    const PdecSchedule *schedule;
    const json_t *manifest; /* from pdec_manifest_create */
    double compile_seconds;
    double started; /* by pdec_clock */
} PdecRecord;

/* What is known before training: the manifest, the program's text and its files. */
bool pdec_record_problem(const PdecFolder *folder, const PdecRecord *record);

/* The model and the history so far. Results of an earlier model are removed. */
bool pdec_record_model(const PdecFolder *folder, const PdecRecord *record, const PdecModel *model);

/* The solution and the summary. With the two calls above, this makes a whole run. */
bool pdec_record_verdict(const PdecFolder *folder, const PdecRecord *record, const PdecJudge *judge,
                         const PdecVerdict *verdict);

#endif
