/* report.html: one self-contained page on a finished run. */
#ifndef PDEC_RESULTS_REPORT_H
#define PDEC_RESULTS_REPORT_H

#include "run/folder.h"
#include "run/verdict.h"

/* Reads the folder's summary and history. Without gnuplot it warns, and writes the page without pictures. Reports and
 * returns false where the page is not written, or not whole. */
bool report_write(const PdecFolder *folder, const PdecInstance *instance, const PdecModel *model);

/* The same on the points that a session has at hand, so that no table is read again. */
bool report_write_session(const PdecFolder *folder, const PdecSession *session, const PdecJudge *judge);

#endif
