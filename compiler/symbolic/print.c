#include "symbolic/print.h"

#include "symbolic/operators.h"

#include <math.h>

enum {
    MAX_CHARACTERS = 4000,
    MAX_DEPTH = 500 /* bounds the recursion */
};

typedef enum {
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_RELATION,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_POWER,
    BINDS_ATOM
} Binding;

typedef struct {
    const Graph *graph;
    LeafName *name;
    const void *context;
    FILE *stream;
    size_t depth;
} Printer;

static Binding binding_of(const NodeInfo *info) {
    switch (info->op) {
    case OP_OR:
        return BINDS_OR;
    case OP_AND:
        return BINDS_AND;
    case OP_NOT:
        return BINDS_NOT;
    case OP_LESS:
    case OP_AT_MOST:
    case OP_EQUAL:
        return BINDS_RELATION;
    case OP_ADD:
    case OP_SUBTRACT:
        return BINDS_SUM;
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_NEGATE:
        return BINDS_PRODUCT;
    case OP_POWER:
        return BINDS_POWER;
    default:
        return info->op == OP_NUMBER && info->number < 0 ? BINDS_PRODUCT : BINDS_ATOM;
    }
}

static void print(Printer *printer, Node node, Binding least);

static void print_arguments(Printer *printer, const NodeInfo *info) {
    for (size_t i = 0; i < info->arity; i++) {
        fputs(i ? ", " : "(", printer->stream);
        print(printer, info->operands[i], BINDS_OR);
    }
    fputc(')', printer->stream);
}

static void print_infix(Printer *printer, const NodeInfo *info) {
    const Binding own = binding_of(info);
    const bool groups_left = info->op == OP_SUBTRACT || info->op == OP_DIVIDE;
    print(printer, info->operands[0], info->op == OP_POWER ? BINDS_ATOM : own);
    fprintf(printer->stream, own < BINDS_PRODUCT ? " %s " : "%s", operator_info(info->op)->name);
    print(printer, info->operands[1], own + groups_left);
}

static void print_bare(Printer *printer, const NodeInfo *info) {
    if (info->op == OP_NUMBER && info->number == M_PI) {
        fputs("pi", printer->stream);
    } else if (info->op == OP_NUMBER) {
        fprintf(printer->stream, "%.10g", info->number);
    } else if (info->op < OP_ADD) {
        if (printer->name(printer->context, info, printer->stream) && info->arity)
            print_arguments(printer, info);
    } else if (info->op >= OP_IF) {
        fputs(operator_info(info->op)->name, printer->stream);
        print_arguments(printer, info);
    } else if (info->arity == 1) {
        fputs(info->op == OP_NOT ? "not " : "-", printer->stream);
        print(printer, info->operands[0], info->op == OP_NOT ? BINDS_ATOM : BINDS_PRODUCT);
    } else {
        print_infix(printer, info);
    }
}

static void print(Printer *printer, Node node, Binding least) {
    if (printer->depth == MAX_DEPTH || ftell(printer->stream) > MAX_CHARACTERS) {
        fputs("...", printer->stream);
        return;
    }
    const NodeInfo *info = node_info(printer->graph, node);
    const bool needs_brackets = binding_of(info) < least;
    fputs(needs_brackets ? "(" : "", printer->stream);
    printer->depth++;
    print_bare(printer, info);
    printer->depth--;
    fputs(needs_brackets ? ")" : "", printer->stream);
}

char *node_print(const Graph *graph, Node root, LeafName *name, const void *context) {
    char *text = nullptr;
    size_t size = 0;
    Printer printer = {graph, name, context, open_memstream(&text, &size), 0};
    print(&printer, root, BINDS_OR);
    fclose(printer.stream);
    if (size > MAX_CHARACTERS + 3)
        snprintf(text + MAX_CHARACTERS, 4, "...");
    return text;
}
