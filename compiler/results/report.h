/* report.html: one self-contained page on a finished run. */
#ifndef PDEC_RESULTS_REPORT_H
#define PDEC_RESULTS_REPORT_H

#include "network/model.h"
#include "points/instance.h"
#include "run/folder.h"

/* Reads the folder's summary and history. Without gnuplot it warns, and writes the page without pictures. Reports and
 * returns false where the page is not written, or not whole. */
bool report_write(const PdecFolder *folder, const PdecInstance *instance, const PdecModel *model);

#endif
