#include "base/memory.h"
#include "results/export/export.h"
#include "results/export/tape.h"
#include "save.h"
#include "symbolic/operators.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Where C's spelling is not a call by the operator's own name. `A`, `B` and `C` stand for the operands. */
static const char *const spellings[OP_COUNT] = {
    [OP_ADD] = "A + B",
    [OP_SUBTRACT] = "A - B",
    [OP_MULTIPLY] = "A * B",
    [OP_DIVIDE] = "A / B",
    [OP_POWER] = "pow(A, B)",
    [OP_NEGATE] = "-A",
    [OP_LESS] = "A < B",
    [OP_AT_MOST] = "A <= B",
    [OP_EQUAL] = "A == B",
    [OP_AND] = "A != 0 && B != 0",
    [OP_OR] = "A != 0 || B != 0",
    [OP_NOT] = "A == 0",
    [OP_IF] = "A != 0 ? B : C",
    [OP_ATAN2] = "atan2(A, B)",
    [OP_ABS] = "fabs(A)",
    [OP_SIGN] = "A > 0 ? 1 : A < 0 ? -1 : A",
    [OP_MOD] = "A - B * floor(A / B)",
    [OP_MIN] = "isnan(A) || A <= B ? A : B",
    [OP_MAX] = "isnan(A) || A >= B ? A : B",
    [OP_SIGMOID] = "1 / (1 + exp(-A))",
    [OP_SOFTPLUS] = "fmax(A, 0) + log1p(exp(-fabs(A)))",
};

static const char AFFINE[] =
    "/* Adds x times a matrix of `rows` by `columns` to y. */\n"
    "static void multiply(double *y, const double *x, const double *matrix, int rows, int columns) {\n"
    "    for (int r = 0; r < rows; r++)\n"
    "        for (int c = 0; c < columns; c++)\n"
    "            y[c] += x[r] * matrix[r * columns + c];\n"
    "}\n\n";

static const char RANK[] = "/* How many entries of a rising table are at most x. */\n"
                           "static int rank(double x, const double *table, int count) {\n"
                           "    int low = 0;\n"
                           "    while (low < count) {\n"
                           "        const int middle = low + (count - low) / 2;\n"
                           "        if (table[middle] <= x)\n"
                           "            low = middle + 1;\n"
                           "        else\n"
                           "            count = middle;\n"
                           "    }\n"
                           "    return low;\n"
                           "}\n\n";

typedef struct {
    const Tape *tape;
    const char *prefix;
    size_t *slots; /* for each vector: its row in the array `v`. Rows are reused, which keeps the stack small. */
    size_t slot_count, slot_width;
} Listing;

static void assign_slots(Listing *listing) {
    const Tape *tape = listing->tape;
    size_t *busy_until = PDEC_MAKE(tape->arena, size_t, tape->step_count);
    listing->slots = PDEC_MAKE(tape->arena, size_t, tape->step_count);
    for (size_t s = 0; s < tape->step_count; s++) {
        const Step *step = &tape->steps[s];
        if (step->width == 1 || !step->last_use)
            continue;
        size_t slot = 0;
        while (slot < listing->slot_count && busy_until[slot] >= s)
            slot++;
        busy_until[slot] = step->last_use;
        listing->slots[s] = slot;
        listing->slot_count = pdec_max(listing->slot_count, slot + 1);
        listing->slot_width = pdec_max(listing->slot_width, step->width);
    }
}

static void write_number(FILE *stream, double value) {
    if (isfinite(value))
        fprintf(stream, value == floor(value) && fabs(value) < 1e17 ? "%.1f" : "%.17g", value);
    else
        fputs(isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY", stream);
}

/* Entry `i` of a step's value. */
static void write_value(FILE *stream, const Listing *listing, size_t s) {
    const Step *step = &listing->tape->steps[s];
    if (step->kind == STEP_NUMBER) {
        fputs(signbit(step->number) ? "(" : "", stream);
        write_number(stream, step->number);
        fputs(signbit(step->number) ? ")" : "", stream);
    } else if (step->kind == STEP_COORDINATE) {
        fprintf(stream, "point[%zu]", step->index);
    } else if (step->width > 1) {
        fprintf(stream, "v[%zu][i]", listing->slots[s]);
    } else {
        fprintf(stream, "s%zu", s);
    }
}

static void write_spelling(FILE *stream, const Listing *listing, const Step *step, const char *spelling) {
    for (; *spelling; spelling++)
        if (*spelling >= 'A' && *spelling <= 'C')
            write_value(stream, listing, step->operands[*spelling - 'A']);
        else
            fputc(*spelling, stream);
}

static void write_product(FILE *stream, const Listing *listing, size_t s) {
    const Step *step = &listing->tape->steps[s];
    if (step->width > 1)
        fprintf(stream, "    multiply(v[%zu], ", listing->slots[s]);
    else
        fprintf(stream, "    multiply(&s%zu, ", s);
    if (listing->tape->steps[step->operands[0]].width > 1) {
        fprintf(stream, "v[%zu]", listing->slots[step->operands[0]]);
    } else {
        for (size_t i = 0; i < step->operand_count; i++) {
            fputs(i ? ", " : "(const double[]){", stream);
            write_value(stream, listing, step->operands[i]);
        }
        fputc('}', stream);
    }
    fprintf(stream, ", table%zu, %zu, %zu);\n", step->index, listing->tape->tables[step->index].rows, step->width);
}

static void write_step(FILE *stream, const Listing *listing, size_t s) {
    const Step *step = &listing->tape->steps[s];
    if (step->width > 1)
        fprintf(stream, "    for (int i = 0; i < %zu; i++) v[%zu][i] = ", step->width, listing->slots[s]);
    else
        fprintf(stream, "    double s%zu = ", s);
    if (step->kind == STEP_AFFINE && step->bias == PDEC_NONE) {
        fputc('0', stream);
    } else if (step->kind == STEP_AFFINE) {
        fprintf(stream, "table%zu[%c]", step->bias, step->width > 1 ? 'i' : '0');
    } else if (step->kind == STEP_RANK) {
        write_spelling(stream, listing, step, "rank(A");
        fprintf(stream, ", table%zu, %zu)", step->index, listing->tape->tables[step->index].columns);
    } else if (step->kind == STEP_LOOKUP) {
        fprintf(stream, "table%zu", step->index);
        write_spelling(stream, listing, step, "[(long)A]");
    } else {
        fputs(spellings[step->op] ? "" : operator_info(step->op)->name, stream);
        write_spelling(stream, listing, step, spellings[step->op] ? spellings[step->op] : "(A)");
    }
    fputs(";\n", stream);
    if (step->kind == STEP_AFFINE && step->operand_count)
        write_product(stream, listing, s);
}

/* A string literal. Escaping `?` and `/` also rules out trigraphs and the end of a comment. */
static void write_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const char *at = text; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        const bool meets_star = byte == '/' && (at[1] == '*' || (at > text && at[-1] == '*'));
        fprintf(stream, byte < ' ' || byte > '~' || strchr("\"\\?", byte) || meets_star ? "\\%03o" : "%c", byte);
    }
    fputc('"', stream);
}

static void write_preface(FILE *stream, const Listing *listing) {
    const Solution *solution = listing->tape->solution;
    const PdecProgram *program = solution->instance->program;
    const PdecGrid box = pdec_grid_box(solution->instance);
    fputs("/* The solution of ", stream);
    write_string(stream, solution->run->name);
    fputs(", exported by pdec " PDEC_VERSION ". It is C99, needs only the maths library and keeps no state.\n *\n",
          stream);
    for (size_t a = 0; a < program->coordinate_count; a++) {
        fprintf(stream, " * point[%zu]: ", a);
        write_string(stream, program->coordinates[a].name);
        fprintf(stream, ", from %.15g to %.15g\n", box.axes[a].low, box.axes[a].high);
    }
    for (size_t c = 0; c < solution->outputs->column_count; c++) {
        fprintf(stream, " * values[%zu]: ", c);
        write_string(stream, solution->outputs->names[c]);
        fputc('\n', stream);
    }
    fprintf(stream,
            " *\n * Outside the problem's domain the values mean nothing. */\n#include <math.h>\n\n"
            "void %s_evaluate(const double *point, double *values);\n\n",
            listing->prefix);
}

static void write_table(FILE *stream, const TapeTable *table, size_t index) {
    fprintf(stream, "static const double table%zu[%zu] = {", index, table->rows * table->columns);
    for (size_t i = 0; i < table->rows * table->columns; i++) {
        fputs(i % 4 ? " " : "\n    ", stream);
        write_number(stream, table->first[i / table->columns * table->stride + i % table->columns]);
        fputc(',', stream);
    }
    fputs("\n};\n\n", stream);
}

static bool needs(const Tape *tape, StepKind kind) {
    for (size_t s = 0; s < tape->step_count; s++)
        if (tape->steps[s].kind == kind && tape->steps[s].last_use && tape->steps[s].operand_count)
            return true;
    return false;
}

static void write_listing(FILE *stream, const void *context) {
    const Listing *listing = context;
    const Tape *tape = listing->tape;
    write_preface(stream, listing);
    for (size_t t = 0; t < tape->table_count; t++)
        if (tape->tables[t].is_used)
            write_table(stream, &tape->tables[t], t);
    fputs(needs(tape, STEP_AFFINE) ? AFFINE : "", stream);
    fputs(needs(tape, STEP_RANK) ? RANK : "", stream);
    fprintf(stream, "void %s_evaluate(const double *point, double *values) {\n    (void)point;\n", listing->prefix);
    if (listing->slot_count)
        fprintf(stream, "    double v[%zu][%zu];\n", listing->slot_count, listing->slot_width);
    for (size_t s = 0; s < tape->step_count; s++)
        if (tape->steps[s].last_use && tape->steps[s].kind >= STEP_OPERATOR)
            write_step(stream, listing, s);
    for (size_t c = 0; c < tape->solution->outputs->column_count; c++) {
        fprintf(stream, "    values[%zu] = ", c);
        write_value(stream, listing, tape->results[c]);
        fputs(";\n", stream);
    }
    fputs("}\n", stream);
}

/* The file's stem, made into an identifier. */
static const char *prefix_of(const char *path, PdecArena *arena) {
    const char *name = basename(path);
    char *prefix = pdec_arena_format(arena, "%s%.*s", isalpha((unsigned char)*name) ? "" : "model_",
                                     (int)strcspn(name, "."), name);
    for (char *at = prefix; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return prefix;
}

bool export_c(const Solution *solution, const char *path, PdecDiagnostics *diagnostics) {
    Tape *tape = tape_create(solution, nullptr, diagnostics);
    if (!tape)
        return false;
    Listing listing = {.tape = tape, .prefix = prefix_of(path, tape->arena)};
    assign_slots(&listing);
    const bool is_written = save_file(path, write_listing, &listing, diagnostics);
    tape_destroy(tape);
    return is_written;
}
