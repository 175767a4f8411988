#include "syntax/tree.h"

#include <string.h>

static const char *const keywords[KEYWORD_COUNT] = {
    "equation", "initial",   "final",  "boundary", "constraint", "data",  "minimize", "reference", "const", "space",
    "time",     "parameter", "domain", "network",  "unknown",    "field", "let",      "output",    "train"};

const char *keyword_name(Keyword keyword) {
    return keywords[keyword];
}

Keyword keyword_find(const char *word) {
    size_t keyword = 0;
    while (keyword < KEYWORD_COUNT && strcmp(word, keywords[keyword]) != 0)
        keyword++;
    return (Keyword)keyword;
}

const char *text_on_one_line(PdecArena *arena, const char *text, PdecSpan span) {
    char *line = PDEC_MAKE(arena, char, span.end - span.start + 1);
    size_t length = 0;
    bool in_string = false, in_comment = false;
    for (size_t at = span.start; at < span.end; at++) {
        const char byte = text[at];
        in_comment = (in_comment || (byte == '#' && !in_string)) && byte != '\n' && byte != '\r';
        in_string ^= byte == '"' && !in_comment;
        if (!in_comment && (unsigned char)byte > ' ')
            line[length++] = byte;
        else if (length > 0 && line[length - 1] != ' ')
            line[length++] = ' ';
    }
    return line;
}

static void print_expr(FILE *stream, const Expr *expr) {
    static const char *const heads[] = {[EXPR_LIST] = "list",
                                        [EXPR_INDEX] = "index",
                                        "over",
                                        "-",
                                        "+",
                                        "-",
                                        "*",
                                        "/",
                                        "^",
                                        "not",
                                        "and",
                                        "or",
                                        "=",
                                        "<",
                                        "<=",
                                        ">",
                                        ">="};
    if (expr->kind <= EXPR_NAME) {
        fprintf(stream, expr->kind == EXPR_STRING ? " \"%s\"" : " %s", expr->text);
        return;
    }
    fprintf(stream, " (%s", expr->kind == EXPR_CALL ? expr->text : heads[expr->kind]);
    for (size_t i = 0; i < expr->operands.count; i++)
        print_expr(stream, expr_operand(expr, i));
    fputc(')', stream);
}

static void print_list(FILE *stream, const char *head, Exprs list) {
    if (list.count == 0)
        return;
    fprintf(stream, " (%s", head);
    for (size_t i = 0; i < list.count; i++)
        print_expr(stream, list.items[i]);
    fputc(')', stream);
}

static void print_part(FILE *stream, const char *head, const Expr *expr) {
    print_list(stream, head, (Exprs){&expr, expr != nullptr});
}

static void print_statement(FILE *stream, const Statement *statement) {
    fprintf(stream, "(%s", keyword_name(statement->keyword));
    print_part(stream, "label", statement->label);
    for (size_t i = 0; i < statement->binding_count; i++) {
        const Binding *binding = &statement->bindings[i];
        print_list(stream, "name", binding->names);
        print_list(stream, "of", binding->parameters);
        print_part(stream, "value", binding->value);
        print_part(stream, "in", binding->range);
        fputs(binding->is_periodic ? " periodic" : "", stream);
    }
    for (size_t i = 0; i < statement->body.count; i++)
        print_expr(stream, statement->body.items[i]);
    print_part(stream, "where", statement->where);
    fputs(statement->otherwise ? " otherwise" : "", stream);
    print_part(stream, "from", statement->from);
    print_list(stream, "with", statement->options);
    fputs(")\n", stream);
}

void tree_print(FILE *stream, const Tree *tree) {
    for (size_t i = 0; i < tree->count; i++)
        print_statement(stream, &tree->statements[i]);
}
