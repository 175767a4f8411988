#include "cli/repl/outline.h"

#include "base/memory.h"
#include "syntax/parse.h"

#include <string.h>

static Part part_of(const Outline *outline, const Statement *statement, size_t index, size_t count) {
    Part part = {statement, index, count, .span = statement->whole->span};
    part.span.start += strlen(statement->whole->text);
    part.span.start += strspn(outline->text + part.span.start, " \t");
    if (statement->binding_count) {
        part.binding = &statement->bindings[index];
        part.names = part.binding->names;
        part.span = statement->keyword == KEYWORD_FIELD ? part.span : part.binding->span;
    } else if (statement->keyword == KEYWORD_OUTPUT) {
        const Expr *item = statement->body.items[index];
        part.names = (Exprs){item->operands.items, expr_is_naming(item)};
        part.span = item->span;
    }
    return part;
}

Outline outline_parse(PdecArena *arena, PdecText file, PdecDiagnostics *diagnostics) {
    const Tree *tree = syntax_parse(arena, file, diagnostics);
    Outline outline = {.arena = arena, .text = file.text, .is_valid = tree != nullptr};
    for (size_t s = 0; tree && s < tree->count; s++) {
        const Statement *statement = &tree->statements[s];
        const size_t count =
            statement->keyword == KEYWORD_OUTPUT ? statement->body.count : pdec_max(statement->binding_count, 1);
        for (size_t i = 0; i < count; i++)
            PDEC_PUSH(arena, outline.parts, outline.count, part_of(&outline, statement, i, count));
    }
    return outline;
}

Outline outline_read(PdecArena *arena, const char *text) {
    return outline_parse(arena, (PdecText){"", text}, &(PdecDiagnostics){});
}

const Part *outline_find(const Outline *outline, const char *name) {
    for (size_t p = 0; p < outline->count; p++)
        for (size_t i = 0; i < outline->parts[p].names.count; i++)
            if (strcmp(outline->parts[p].names.items[i]->text, name) == 0)
                return &outline->parts[p];
    return nullptr;
}

size_t outline_line(const Outline *outline, size_t offset) {
    size_t line = 1;
    for (size_t at = 0; at < offset; at++)
        line += outline->text[at] == '\n';
    return line;
}

const char *outline_slice(const Outline *outline, PdecSpan span) {
    return pdec_arena_format(outline->arena, "%.*s", (int)(span.end - span.start), outline->text + span.start);
}

static const char *one_line(const Outline *outline, PdecSpan span) {
    return text_on_one_line(outline->arena, outline->text, span);
}

const char *outline_essence(const Outline *outline, PdecSpan span) {
    const char *line = one_line(outline, span);
    char *essence = PDEC_MAKE(outline->arena, char, strlen(line) + 1), *end = essence;
    for (bool in_string = false; *line; line++) {
        in_string ^= *line == '"';
        if (in_string || *line != ' ')
            *end++ = *line;
    }
    return essence;
}

const char *outline_statement(const Outline *outline, const Part *part) {
    return pdec_arena_format(outline->arena, "%s %s", part->statement->whole->text, one_line(outline, part->span));
}

static void visit_all(const Expr *const *exprs, size_t count, ExprVisitor *visit, void *context) {
    for (size_t i = 0; i < count; i++)
        if (exprs[i]) {
            visit(context, exprs[i]);
            visit_all(exprs[i]->operands.items, exprs[i]->operands.count, visit, context);
        }
}

void part_visit(const Part *part, ExprVisitor *visit, void *context) {
    const Statement *statement = part->statement;
    const Binding *binding = part->binding;
    if (binding) {
        visit_all((const Expr *[]){binding->value, binding->range}, 2, visit, context);
        visit_all(binding->parameters.items, binding->parameters.count, visit, context);
    } else if (statement->keyword == KEYWORD_OUTPUT) {
        visit_all(statement->body.items + part->index, 1, visit, context);
    } else {
        visit_all(statement->body.items, statement->body.count, visit, context);
    }
    visit_all((const Expr *[]){statement->where, statement->from}, 2, visit, context);
    visit_all(statement->options.items, statement->options.count, visit, context);
}
