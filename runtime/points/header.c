#include "points/header.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_PREAMBLE = 1000, /* lines above the header */
    MAX_LISTED = 12,
    MAX_SHOWN = 40 /* bytes of a name */
};

/* Commas and blanks come late, since they also occur within the cells of tables that use the others. */
static const char separators[] = "\t;,| ";

typedef struct {
    const char *line;
    char separator;
    size_t matches;
} Candidate;

static bool is_named(PdecCell cell, const char *name, bool exactly) {
    const size_t length = (size_t)(cell.end - cell.start);
    return strlen(name) == length && !(exactly ? strncmp : strncasecmp)(name, cell.start, length);
}

static bool is_claimed(PdecCell cell, PdecQuery query) {
    for (size_t i = 0; i < query.count; i++)
        if (is_named(cell, query.names[i], true))
            return true;
    return false;
}

/* The first column from `from` on with the name: as it is spelled if there is one, or else in other letter case. */
static size_t find_column(const PdecRecord *record, PdecQuery query, size_t wanted, size_t from) {
    size_t loose = PDEC_NONE;
    bool has_exact = false;
    for (size_t i = 0; i < pdec_min(record->filled, PDEC_MAX_COLUMNS); i++) {
        if (is_named(record->cells[i], query.names[wanted], true)) {
            if (i >= from)
                return i;
            has_exact = true;
        } else if (i >= from && loose == PDEC_NONE && is_named(record->cells[i], query.names[wanted], false) &&
                   !is_claimed(record->cells[i], query)) {
            loose = i;
        }
    }
    return has_exact ? PDEC_NONE : loose;
}

/* Returns how many of the wanted columns the record has. */
static size_t match(const PdecRecord *record, PdecQuery query, size_t *positions) {
    size_t matches = 0, sum = 0;
    for (size_t i = 0; i < query.count; i++) {
        positions[i] = find_column(record, query, i, 0);
        matches += positions[i] != PDEC_NONE;
        sum += positions[i] != PDEC_NONE ? positions[i] : 0;
    }
    const size_t last = query.count - 1;
    if (query.matching == PDEC_LAST_BY_ELIMINATION && matches == last && positions[last] == PDEC_NONE &&
        record->filled == query.count && query.count * last / 2 - sum < query.count) {
        positions[last] = query.count * last / 2 - sum;
        matches++;
    }
    return matches;
}

static size_t count_numbers(const PdecRecord *record) {
    size_t count = 0;
    PdecNumber number;
    for (size_t i = 0; i < pdec_min(record->filled, PDEC_MAX_COLUMNS); i++)
        count += pdec_cell_number(record->cells[i], &number) && !isnan(number.value);
    return count;
}

/* NumPy and COMSOL write the header as a comment. */
static void split_header(PdecRecord *record, const char *line, char separator) {
    const char *at = pdec_skip_blanks(line);
    if (pdec_starts_comment(at)) {
        at += strspn(at, "#%!/");
        line = at;
    }
    pdec_record_split(record, line, separator);
}

static Candidate read_candidate(const char *line, PdecQuery query, PdecRecord *record, size_t *positions) {
    Candidate best = {line, 0, 0};
    for (const char *separator = separators; *separator; separator++) {
        split_header(record, line, *separator);
        const size_t matches = match(record, query, positions);
        if ((record->count > 1 || *separator == ' ') && (!best.separator || matches > best.matches))
            best = (Candidate){line, *separator, matches};
    }
    return best;
}

static bool is_comment(const char *line) {
    return pdec_starts_comment(pdec_skip_blanks(line));
}

/* Of lines that name as many columns, the header is the last before the numbers, and a comment only if all are. */
static Candidate choose_header(const char *line, PdecQuery query, PdecRecord *record, size_t *positions) {
    Candidate best = {};
    bool has_rows = false;
    for (size_t i = 0; *line && i < MAX_PREAMBLE; i++, line = pdec_next_line(line)) {
        const Candidate candidate = read_candidate(line, query, record, positions);
        pdec_record_split(record, line, candidate.separator);
        const bool is_row = !is_comment(line) && !candidate.matches && count_numbers(record);
        if (is_row && best.matches == query.count)
            break;
        has_rows |= is_row && best.line;
        if (is_row || !record->filled)
            continue;
        const bool ties = candidate.matches == best.matches && (best.matches || !has_rows);
        if (!best.line || candidate.matches > best.matches || (ties && (!is_comment(line) || is_comment(best.line))))
            best = candidate;
    }
    return best;
}

/* Whether the line names one of the wanted columns in another place than the order would give it. */
static bool defies_order(Candidate candidate, PdecQuery query, PdecRecord *record, size_t *positions) {
    if (!candidate.matches)
        return false;
    split_header(record, candidate.line, candidate.separator);
    match(record, query, positions);
    for (size_t i = 0; i < query.count && record->filled == query.count; i++)
        if (positions[i] != PDEC_NONE && positions[i] != i)
            return true;
    return false;
}

/* The first row of nothing but the right count of numbers. */
static bool find_by_order(const char *line, PdecQuery query, PdecRecord *record, PdecHeader *header) {
    for (size_t i = 0; *line && i < MAX_PREAMBLE; i++, line = pdec_next_line(line))
        for (const char *separator = separators; *separator; separator++) {
            pdec_record_split(record, line, *separator);
            if (record->filled != query.count || count_numbers(record) != query.count)
                continue;
            *header = (PdecHeader){nullptr, line, *separator, query.count, header->positions};
            for (size_t j = 0; j < query.count; j++)
                header->positions[j] = j;
            return true;
        }
    return false;
}

static char *list_columns(const PdecRecord *record) {
    char *list = pdec_format("its columns are");
    for (size_t i = 0; i < pdec_min(record->filled, MAX_LISTED); i++) {
        const PdecCell cell = record->cells[i];
        int length = 0;
        while (length < MAX_SHOWN && cell.start + length < cell.end && (unsigned char)cell.start[length] >= ' ')
            length++;
        char *longer = pdec_format("%s%s `%.*s`%s", list, i ? "," : "", length, cell.start,
                                   i + 1 == MAX_LISTED && record->filled > MAX_LISTED ? ", ..." : "");
        free(list);
        list = longer;
    }
    return list;
}

static bool check_columns(const PdecTable *table, PdecQuery query, const PdecRecord *record, const PdecHeader *header,
                          PdecDiagnostics *diagnostics) {
    for (size_t i = 0; i < query.count; i++) {
        if (header->positions[i] == PDEC_NONE) {
            char *list = list_columns(record);
            char *help = pdec_format("%s; rename one, or give its name as a string in the program", list);
            pdec_report(diagnostics, pdec_table_message(table, (size_t)(header->line - table->bytes), help),
                        "the table has no column `%s`", query.names[i]);
            free(help);
            free(list);
            return false;
        }
        const size_t twin = find_column(record, query, i, header->positions[i] + 1);
        if (twin != PDEC_NONE) {
            pdec_report(diagnostics, pdec_cell_message(table, record->cells[twin], "rename or remove one of them"),
                        "columns %zu and %zu are both named `%s`", header->positions[i] + 1, twin + 1, query.names[i]);
            return false;
        }
    }
    return true;
}

bool pdec_header_find(const PdecTable *table, PdecQuery query, PdecRecord *record, PdecHeader *header,
                      PdecDiagnostics *diagnostics) {
    const char *start = table->bytes + (strncmp(table->bytes, "\xef\xbb\xbf", 3) ? 0 : 3);
    const Candidate best = choose_header(start, query, record, header->positions);
    if (best.matches < query.count && query.matching == PDEC_BY_NAME_OR_ORDER &&
        !defies_order(best, query, record, header->positions) && find_by_order(start, query, record, header))
        return true;
    if (!best.line) {
        pdec_report(diagnostics, pdec_table_message(table, 0, "add a first line that names the columns"),
                    "the table has no header, so there is no column `%s`", query.names[0]);
        return false;
    }
    split_header(record, best.line, best.separator);
    if (record->count > PDEC_MAX_COLUMNS) {
        pdec_report(diagnostics, pdec_table_message(table, (size_t)(best.line - table->bytes), "write a row a point"),
                    "the table has more than %d columns", PDEC_MAX_COLUMNS);
        return false;
    }
    *header = (PdecHeader){best.line, record->next, best.separator, record->filled, header->positions};
    match(record, query, header->positions);
    return check_columns(table, query, record, header, diagnostics);
}
