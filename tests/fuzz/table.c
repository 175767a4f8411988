/* Any bytes, read as a table in each way that columns are matched, give rows or exactly one message. */
#include "points/table.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const names[] = {"x", "h"};
    PdecTable *table = pdec_table_create("table.csv", (const char *)bytes, size);
    for (PdecMatching matching = PDEC_BY_NAME; matching <= PDEC_BY_NAME_OR_ORDER; matching++) {
        char *messages;
        size_t length;
        PdecDiagnostics diagnostics = {.stream = open_memstream(&messages, &length)};
        PdecColumns columns;
        const bool is_read = pdec_table_read(table, (PdecQuery){names, 2, matching, true}, &columns, &diagnostics);
        if (diagnostics.error_count != !is_read || is_read != (columns.row_count > 0) ||
            columns.row_count > columns.stride)
            abort();
        pdec_columns_destroy(&columns);
        fclose(diagnostics.stream);
        free(messages);
    }
    pdec_table_destroy(table);
    return 0;
}
