/* Tables as people save them give the clean file's numbers, or a message with the place and the cause. */
#include "base/memory.h"
#include "base/random.h"
#include "points/cells.h"
#include "points/table.h"
#include "suite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"x", "h"};
static const PdecQuery both = {names, 2, PDEC_BY_NAME, false};

/* Returns the messages. */
static char *read_text(const char *text, PdecQuery query, PdecColumns *columns) {
    char *messages;
    size_t size;
    PdecDiagnostics diagnostics = {.stream = open_memstream(&messages, &size)};
    PdecTable *table = pdec_table_create("t.csv", text, strlen(text));
    const bool is_read = pdec_table_read(table, query, columns, &diagnostics);
    CU_ASSERT(is_read == !diagnostics.error_count);
    pdec_table_destroy(table);
    fclose(diagnostics.stream);
    return messages;
}

static void check_clean(const char *text, PdecQuery query) {
    PdecColumns columns;
    char *messages = read_text(text, query, &columns);
    const double *x = columns.values, *h = x ? x + columns.stride : nullptr;
    const bool is_same = columns.row_count == 2 && x && x[0] == 0.5 && x[1] == -2 && h[0] == 1.5e-3 && h[1] == 1234.25;
    if (!is_same)
        fprintf(stderr, "\nmisread:\n%s\n%s", text, messages);
    CU_ASSERT(is_same);
    pdec_columns_destroy(&columns);
    free(messages);
}

static void variants_read_alike(void) {
    const char *const texts[] = {
        "x,h\n0.5,0.0015\n-2,1234.25\n",
        "\xef\xbb\xbfx,h\r\n0.5,0.0015\r\n-2,1234.25",
        "x,h\r.5,1.5D-3\r-2.,+1234.25\r",
        "sep=;\nx;h\n0,5;0,0015\n-2;1234,25\n;\n",
        "x;h\n0.5;0.0015\n-2;1234.25\n",
        "x\tnote\th\n0,5\t\t1,5E-03\n−2\ta, b; c\t1234,25\n",
        "   X     H\n  0.5  1.5e-3\n\n -2 \t 1234.25  \n",
        "x | h\n0.5 | 0.0015\n-2 | 1234.25\n",
        "\"x\",\"site, name\",\" h \"\n\"0,5\",\"say \"\"hi\"\"\nagain\",\"0,0015\"\n-2,5\" pipe,\"1234,25\"\n",
        "Heads h at x in 2024\nx and h\n# made by a logger\n\n x ,\xc2\xa0H,\n0.5,0.0015,\n# restart\n-2,1234.25,\n",
        "% Nodes: 2\n% x   h\n0.5 0.0015\n-2 1234.25\n",
        "x,h\n# x h are in metres\nm,1/s\n0.5,0.0015\nx,h\n-2,1234.25\n",
        "well,h,x\n#1,0.0015,0.5\n%RH,1234.25,-2\n",
        "well,h,x\n\"#1\",0.0015,0.5\n# W7,9,9\n#REF!,1234.25,-2\n",
        ",H,x,h\n0,9,0.5,0.0015\n1,9,-2,1234.25\n",
    };
    for (size_t i = 0; i < PDEC_LENGTH(texts); i++)
        check_clean(texts[i], both);
    check_clean("value,x\n0.0015,0.5\n1234.25,-2\n", (PdecQuery){names, 2, PDEC_LAST_BY_ELIMINATION, false});
    check_clean("NACA 0012\n0.5 0.0015\n-2 1234.25\n", (PdecQuery){names, 2, PDEC_BY_NAME_OR_ORDER, false});
}

static void faults_are_located(void) {
    const char *const faults[][3] = {
        {"x,head\n1,2\n", "t.csv:1:1", "its columns are `x`, `head`"},
        {"1,2\n3,4\n", "t.csv:1:1", "no header"},
        {"", "t.csv:1:1", "no header"},
        {"x,h\n", "t.csv:1:1", "no rows"},
        {"x,h,h\n1,2,3\n", "t.csv:1:5", "both named `h`"},
        {"x,h\n1,2\n3,4 m\n", "t.csv:3:3", "finite number in column `h`"},
        {"x,h\n1m,2m\n3,4\n", "t.csv:2:1", "finite number in column `x`"},
        {"x,h\n1,1e999\n", "t.csv:2:3", "finite number"},
        {"x,h\n1,5,2,5\n", "t.csv:2:1", "4 cells"},
        {"x,h\n1,2\n3", "t.csv:3:1", "1 cell,"},
        {"x,h,note\n1,2,\"open\n3,4,shut\n", "t.csv:2:5", "not closed"},
        {"x,h\n1,\"1,234\"\n", "t.csv:2:4", "decimals or thousands"},
        {"well,x,h\nW1,1,2\n#W2,3,99\n", "t.csv:3:1", "a row or a comment"},
        {"x;h\n1,5;1.234\n", "t.csv:2:5", "has a point"},
        {"x;h\n1;1.234,5\n", "t.csv:2:3", "thousands separators"},
    };
    for (size_t i = 0; i < PDEC_LENGTH(faults); i++) {
        PdecColumns columns;
        char *messages = read_text(faults[i][0], both, &columns);
        const bool is_named =
            strstr(messages, faults[i][1]) && strstr(messages, faults[i][2]) && strstr(messages, "help:");
        if (!is_named)
            fprintf(stderr, "\n%s\n%s", faults[i][0], messages);
        CU_ASSERT(is_named);
        pdec_columns_destroy(&columns);
        free(messages);
    }
}

static void one_column_never_serves_two_names(void) {
    PdecColumns columns;
    char *messages = read_text("x,T\n1,2\n", (PdecQuery){(const char *[]){"t", "T"}, 2, PDEC_BY_NAME, false}, &columns);
    CU_ASSERT(strstr(messages, "no column `t`") != nullptr);
    free(messages);
}

static void order_never_overrules_a_name(void) {
    const PdecQuery query = {names, 2, PDEC_BY_NAME_OR_ORDER, false};
    check_clean("x,z\n0.5,0.0015\n-2,1234.25\n", query);
    PdecColumns columns;
    char *messages = read_text("z,x\n1,2\n", query, &columns);
    CU_ASSERT(strstr(messages, "no column `h`") != nullptr);
    free(messages);
}

static void gaps_are_nan(void) {
    PdecColumns columns;
    free(read_text("x,h\n1,\n2,NA\n3,nan\n#N/A,#N/A\n", both, &columns));
    CU_ASSERT_FATAL(columns.row_count == 4);
    for (size_t i = 0; i < 4; i++)
        CU_ASSERT(isnan(columns.values[columns.stride + i]));
    pdec_columns_destroy(&columns);
}

static void numbers_round_as_strtod_does(void) {
    for (uint64_t i = 0; i < 2000; i++) {
        const double value = pdec_normal(1, i) * pow(10, 15 * pdec_normal(2, i));
        char *text = pdec_format("x,h\n0,%.*g\n", 1 + (int)(i % 20), value);
        PdecColumns columns;
        free(read_text(text, both, &columns));
        CU_ASSERT(columns.row_count == 1 && columns.values[columns.stride] == strtod(text + 6, nullptr));
        pdec_columns_destroy(&columns);
        free(text);
    }
}

static bool reads_as_strtod(const char *text) {
    PdecNumber number;
    return pdec_cell_number((PdecCell){text, strchr(text, 0)}, &number) && number.value == strtod(text, nullptr);
}

/* Any digits at any power of ten; and decimals that lie halfway between two doubles, or next to that. */
static void long_numbers_and_ties_round_as_strtod_does(void) {
    size_t wrong = 0;
    for (uint64_t i = 0; i < 100000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%" PRIu64 "e%d", pdec_key(3, i) >> i % 64, (int)(i % 61) - 30);
        wrong += !reads_as_strtod(text);
        const uint64_t tie = pdec_key(4, i) >> 10 | 1 | (uint64_t)1 << 53;
        snprintf(text, sizeof text, "%" PRIu64 "e-4", 625 * tie + i % 3 - 1);
        wrong += !reads_as_strtod(text);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    static const char *const edges[] = {"0.000",
                                        "18446744073709551615",
                                        "18446744073709551616",
                                        "1844674407370955160.9",
                                        "0.000000000000000000000000001",
                                        "9007199254740993",
                                        "5.",
                                        ".5"};
    for (size_t i = 0; i < PDEC_LENGTH(edges); i++)
        CU_ASSERT(reads_as_strtod(edges[i]));
}

SUITE(TEST(variants_read_alike), TEST(faults_are_located), TEST(one_column_never_serves_two_names),
      TEST(order_never_overrules_a_name), TEST(gaps_are_nan), TEST(numbers_round_as_strtod_does),
      TEST(long_numbers_and_ties_round_as_strtod_does))
