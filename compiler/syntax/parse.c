#include "syntax/parse.h"

#include "base/memory.h"
#include "parser.h"
#include "syntax/reader.h"

#include "lexer.h"

#include <string.h>

static void open_bracket(Reader *reader, size_t at) {
    if (reader->bracket_count == reader->bracket_room)
        PDEC_PUSH(reader->arena, reader->brackets, reader->bracket_room, at);
    reader->brackets[reader->bracket_count++] = at;
}

/* Brackets are counted one token late, so that an error at a token sees those that were open before it. */
void reader_take(Reader *reader, TokenSort sort, PdecSpan span) {
    const Token last = reader->current;
    if (last.sort == SORT_OPENING)
        open_bracket(reader, last.span.start);
    else if (last.sort == SORT_CLOSING && reader->bracket_count > 0)
        reader->bracket_count--;
    else if (last.sort == SORT_KEYWORD)
        reader->bracket_count = 0;
    reader->form = reader->next_form;
    reader->previous = last;
    reader->current = (Token){sort, span, reader->at_line_start};
    reader->at_line_start = false;
}

bool reader_expects_keyword(const Reader *reader) {
    const TokenSort last = reader->current.sort;
    return last != SORT_OTHER && last != SORT_OPENING && last != SORT_KEYWORD;
}

const char *reader_text(const Reader *reader, PdecSpan span) {
    char *text = PDEC_MAKE(reader->arena, char, span.end - span.start + 1);
    return memcpy(text, reader->file->text + span.start, span.end - span.start);
}

void reader_fail(Reader *reader, PdecSpan span, const char *message, const char *label, const char *help) {
    if (reader->is_abandoned)
        return;
    pdec_report(reader->diagnostics, (PdecMessage){false, *reader->file, span, label, help}, "%s", message);
    reader->is_abandoned = ++reader->error_count == SYNTAX_MAX_ERRORS;
}

Expr *reader_leaf(Reader *reader, ExprKind kind, PdecSpan span, const char *text) {
    Expr *expr = PDEC_MAKE(reader->arena, Expr, 1);
    *expr = (Expr){.kind = kind, .file = reader->file, .span = span, .text = text};
    return expr;
}

Expr *reader_branch(Reader *reader, ExprKind kind, PdecSpan span, Exprs operands) {
    Expr *expr = reader_leaf(reader, kind, span, nullptr);
    expr->operands = operands;
    for (size_t i = 0; i < operands.count; i++)
        expr->depth = pdec_max(expr->depth, operands.items[i]->depth + 1);
    if (expr->depth == SYNTAX_MAX_DEPTH + 1)
        reader_fail(reader, span,
                    pdec_arena_format(reader->arena, "this expression nests more than %d deep", SYNTAX_MAX_DEPTH),
                    nullptr, "name its parts with `let`, or write a series with `sum`");
    return expr;
}

Exprs reader_append(Reader *reader, Exprs list, const Expr *item) {
    PDEC_PUSH(reader->arena, list.items, list.count, item);
    return list;
}

void reader_set_clause(Reader *reader, const Expr **clause, const Expr *value, PdecSpan word) {
    if (*clause)
        reader_fail(reader, word, pdec_arena_format(reader->arena, "`%s` is given twice", reader_text(reader, word)),
                    nullptr, "a statement takes it once; conditions are joined with `and`");
    *clause = value;
}

void syntax_report_length(const char *path, PdecDiagnostics *diagnostics) {
    pdec_report(diagnostics, (PdecMessage){.file.path = path, .help = "keep data in tables, read with `from`"},
                "the program is longer than %d MiB", SYNTAX_MAX_BYTES >> 20);
}

static Reader read_text(PdecArena *arena, PdecText file, bool wants_expression, PdecDiagnostics *diagnostics) {
    Reader reader = {.arena = arena,
                     .file = pdec_arena_copy(arena, &file, 1, sizeof file),
                     .diagnostics = diagnostics,
                     .wants_expression = wants_expression,
                     .at_line_start = true,
                     .current.sort = wants_expression ? SORT_OTHER : SORT_END};
    if (strnlen(file.text, SYNTAX_MAX_BYTES + 1) > SYNTAX_MAX_BYTES) {
        syntax_report_length(file.path, diagnostics);
        reader.error_count++;
        return reader;
    }
    yyscan_t scanner = nullptr;
    pde_lex_init_extra(&reader, &scanner);
    pde__scan_string(file.text, scanner);
    pde_parse(scanner, &reader);
    pde_lex_destroy(scanner);
    return reader;
}

const Tree *syntax_parse(PdecArena *arena, PdecText file, PdecDiagnostics *diagnostics) {
    const Reader reader = read_text(arena, file, false, diagnostics);
    return reader.error_count ? nullptr : pdec_arena_copy(arena, &reader.tree, 1, sizeof reader.tree);
}

const Expr *syntax_parse_expression(PdecArena *arena, PdecText file, PdecDiagnostics *diagnostics) {
    const Reader reader = read_text(arena, file, true, diagnostics);
    return reader.error_count ? nullptr : reader.expression;
}
