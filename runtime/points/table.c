#include "points/table.h"

#include "base/file.h"
#include "base/memory.h"
#include "points/header.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_UNIT_ROWS = 3 /* rows of words that loggers put under the header */
};

PdecTable *pdec_table_create(const char *path, const char *bytes, size_t size) {
    PdecTable *table = PDEC_NEW(PdecTable, 1);
    *table = (PdecTable){pdec_format("%s", path), pdec_reserve(size + 1, 1), size};
    *(char *)mempcpy(table->bytes, bytes, size) = '\0';
    return table;
}

PdecTable *pdec_table_open(const char *path, PdecMessage origin, PdecDiagnostics *diagnostics) {
    size_t size;
    char *bytes = pdec_file_read(path, PDEC_MAX_TABLE_BYTES, &size);
    if (!bytes) {
        pdec_report(diagnostics, origin, "cannot read `%s`: %s", path, strerror(errno));
        return nullptr;
    }
    PdecTable *table = PDEC_NEW(PdecTable, 1);
    *table = (PdecTable){pdec_format("%s", path), bytes, size};
    return table;
}

void pdec_table_destroy(PdecTable *table) {
    if (!table)
        return;
    free(table->path);
    free(table->bytes);
    free(table);
}

PdecMessage pdec_table_message(const PdecTable *table, size_t offset, const char *help) {
    const char *start = table->bytes + offset;
    return pdec_cell_message(table, (PdecCell){start, start + strcspn(start, "\r\n")}, help);
}

void pdec_columns_destroy(PdecColumns *columns) {
    free(columns->values);
    free(columns->offsets);
    *columns = (PdecColumns){};
}

/* What the table has shown of one decimal mark. */
typedef struct {
    PdecCell first;
    bool is_certain; /* some number cannot be read with it as a thousands separator */
} Mark;

typedef struct {
    const PdecTable *table;
    PdecQuery query;
    PdecDiagnostics *diagnostics;
    PdecHeader header;
    PdecRecord record;
    PdecColumns *columns;
    Mark point, comma;
    size_t unit_rows;
    const char *marked_row; /* the first that may be a comment */
    size_t marked_count;
} Reader;

static PdecMessage at_line(const Reader *reader, const char *line, const char *help) {
    return pdec_table_message(reader->table, (size_t)(line - reader->table->bytes), help);
}

/* A row may start like a comment: a label such as #12 in a column that is not read, or a spreadsheet's #N/A. */
static bool is_comment(const Reader *reader, const char *line) {
    const char *at = pdec_skip_blanks(line);
    if (!pdec_starts_comment(at))
        return false;
    if (at[1] == ' ' || reader->record.count < reader->header.width || reader->record.filled > reader->header.width)
        return true;
    for (size_t i = 0; i < reader->query.count; i++)
        if (reader->header.positions[i] == 0)
            return at[1] < 'A' || at[1] > 'Z';
    return false;
}

/* Counts a row that was read although it may have been commented out. #N/A, #REF! and their like are a spreadsheet's.
 */
static void note_marked(Reader *reader, const char *line) {
    const PdecCell first = reader->record.cells[0];
    PdecNumber number;
    if (!pdec_starts_comment(pdec_skip_blanks(line)) || pdec_cell_number(first, &number) || strchr("!?", first.end[-1]))
        return;
    if (reader->marked_count++ == 0)
        reader->marked_row = line;
}

/* The marks are part of the labels only if every row has one. */
static bool check_marked_rows(const Reader *reader) {
    if (reader->marked_count == 0 || reader->marked_count == reader->columns->row_count)
        return true;
    pdec_report(reader->diagnostics,
                at_line(reader, reader->marked_row,
                        "put a space after the mark to leave the row out, or its first cell in quotes to keep it"),
                "this line could be a row or a comment");
    return false;
}

static bool repeats_header(const Reader *reader, const char *line) {
    const char *header = reader->header.line;
    return header && *line == *header && !strncmp(line, header, (size_t)(reader->header.body - header));
}

static bool is_unit_row(Reader *reader) {
    if (reader->columns->row_count || reader->unit_rows == MAX_UNIT_ROWS)
        return false;
    for (size_t i = 0; i < reader->query.count; i++) {
        if (reader->header.positions[i] >= reader->record.count)
            continue;
        const PdecCell cell = reader->record.cells[reader->header.positions[i]];
        PdecNumber number;
        if (cell.start < cell.end && pdec_cell_number(cell, &number))
            return false;
    }
    for (size_t i = 0; i < pdec_min(reader->record.filled, PDEC_MAX_COLUMNS); i++) {
        const PdecCell cell = reader->record.cells[i];
        if (cell.start < cell.end && cell.start[strspn(cell.start, "+-.")] >= '0' &&
            cell.start[strspn(cell.start, "+-.")] <= '9' && !memchr(cell.start, '/', (size_t)(cell.end - cell.start)))
            return false; /* a faulty number rather than a unit such as 1/s */
    }
    return ++reader->unit_rows;
}

static bool check_shape(const Reader *reader, const char *line) {
    const PdecRecord *record = &reader->record;
    const size_t width = reader->header.width;
    if (record->stray_quote) {
        pdec_report(reader->diagnostics,
                    at_line(reader, record->stray_quote, "close it at the end of the cell, and double any inside"),
                    "this quote is not closed");
        return false;
    }
    if (record->count >= width && record->filled <= width)
        return true;
    const char *help = "give each row a cell for each column, with NA where there is no value";
    if (record->filled > width && reader->header.separator == ',')
        help = "write decimals with a point, or separate the columns by semicolons; quote text that has a comma";
    else if (reader->header.separator == ' ')
        help = "where spaces separate the columns, quote names and text that have spaces, and write NA for no value";
    const size_t count = record->count < width ? record->count : record->filled;
    pdec_report(reader->diagnostics, at_line(reader, line, help),
                "this row has %zu cell%s, but the table has %zu columns", count, count == 1 ? "" : "s", width);
    return false;
}

static bool read_row(Reader *reader, const char *line) {
    PdecColumns *columns = reader->columns;
    for (size_t i = 0; i < reader->query.count; i++) {
        const PdecCell cell = reader->record.cells[reader->header.positions[i]];
        PdecNumber number;
        if (!pdec_cell_number(cell, &number)) {
            pdec_report(reader->diagnostics,
                        pdec_cell_message(reader->table, cell,
                                          "write it like -1234.5 or 1.5e-3, without units or thousands separators; "
                                          "leave the cell empty or write NA where there is no value"),
                        "expected a finite number in column `%s`", reader->query.names[i]);
            return false;
        }
        columns->values[i * columns->stride + columns->row_count] = number.value;
        if (number.mark) {
            Mark *mark = number.mark == '.' ? &reader->point : &reader->comma;
            mark->first = mark->first.start ? mark->first : cell;
            mark->is_certain |= !number.may_group;
        }
    }
    if (columns->offsets)
        columns->offsets[columns->row_count] = (size_t)(line - reader->table->bytes);
    columns->row_count++;
    note_marked(reader, line);
    return true;
}

/* Semicolons go with decimal commas, and the other separators with points. The other mark has to prove itself. */
static bool check_decimal_marks(const Reader *reader) {
    const bool expects_comma = reader->header.separator == ';';
    const Mark *usual = expects_comma ? &reader->comma : &reader->point;
    const Mark *other = expects_comma ? &reader->point : &reader->comma;
    if (!other->first.start || (other->is_certain && !usual->first.start))
        return true;
    const bool is_mixed = usual->first.start;
    pdec_report(reader->diagnostics,
                pdec_cell_message(reader->table, other->first,
                                  "save the table with commas between the columns, decimal points and no thousands "
                                  "separators"),
                is_mixed ? "this number has a %s, but others in the table have a %s"
                         : "this %s could mark decimals or thousands, and no number in the table has a %s to tell by",
                expects_comma ? "point" : "comma", expects_comma ? "decimal comma" : "decimal point");
    return false;
}

static size_t count_lines(const char *at) {
    size_t count = 0;
    for (; *at; at += strcspn(at, "\r\n"), at += strspn(at, "\r\n"))
        count++;
    return count;
}

static bool read_body(Reader *reader) {
    PdecColumns *columns = reader->columns;
    columns->stride = count_lines(reader->header.body);
    columns->values = pdec_reallocate(nullptr, columns->stride + 1, reader->query.count * sizeof(double));
    columns->offsets = reader->query.locates_rows ? PDEC_NEW(size_t, columns->stride) : nullptr;
    for (const char *line = reader->header.body; *line; line = reader->record.next) {
        pdec_record_split(&reader->record, line, reader->header.separator);
        if (is_comment(reader, line))
            reader->record.next = pdec_next_line(line);
        else if (reader->record.filled && !repeats_header(reader, line) && !is_unit_row(reader) &&
                 !(check_shape(reader, line) && read_row(reader, line)))
            return false;
    }
    if (!columns->row_count) {
        pdec_report(reader->diagnostics,
                    at_line(reader, reader->header.line ? reader->header.line : reader->header.body,
                            "add a row of numbers for each point"),
                    "the table has no rows of numbers under its header");
        return false;
    }
    return check_marked_rows(reader) && check_decimal_marks(reader);
}

bool pdec_table_read(const PdecTable *table, PdecQuery query, PdecColumns *columns, PdecDiagnostics *diagnostics) {
    *columns = (PdecColumns){};
    if (strlen(table->bytes) < table->size) {
        pdec_report(diagnostics, (PdecMessage){.file = {table->path, nullptr}, .help = "save it as CSV in UTF-8"},
                    "the table is not UTF-8 text: it has a zero byte");
        return false;
    }
    Reader reader = {.table = table, .query = query, .diagnostics = diagnostics, .columns = columns};
    reader.header.positions = PDEC_NEW(size_t, query.count);
    reader.record.cells = pdec_reallocate(nullptr, PDEC_MAX_COLUMNS, sizeof(PdecCell));
    const bool is_read =
        pdec_header_find(table, query, &reader.record, &reader.header, diagnostics) && read_body(&reader);
    free(reader.header.positions);
    free(reader.record.cells);
    if (!is_read)
        pdec_columns_destroy(columns);
    return is_read;
}
