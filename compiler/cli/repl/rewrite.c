#include "cli/repl/rewrite.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOVES_PER_PART = 4 /* beyond which declarations are taken to form a circle */
};

static const char *splice(PdecArena *arena, const char *text, PdecSpan span, const char *insertion) {
    return pdec_arena_format(arena, "%.*s%s%s", (int)span.start, text, insertion, text + span.end);
}

static bool starts_line(const char *text, size_t at) {
    return at == 0 || text[at - 1] == '\n';
}

/* A statement with the comment that ends its last line. */
static PdecSpan with_comment(const Outline *outline, const Statement *statement) {
    PdecSpan span = statement->whole->span;
    const size_t next = span.end + strspn(outline->text + span.end, " \t");
    if (outline->text[next] == '#')
        span.end = next + strcspn(outline->text + next, "\r\n");
    return span;
}

static const char *cut_statement(const Outline *outline, const Statement *statement) {
    const char *text = outline->text;
    PdecSpan span = with_comment(outline, statement);
    span.end += strspn(text + span.end, " \t\r");
    size_t start = span.start;
    while (start > 0 && (text[start - 1] == ' ' || text[start - 1] == '\t'))
        start--;
    if (starts_line(text, start) && text[span.end] == '\n')
        span = (PdecSpan){start, span.end + 1};
    return splice(outline->arena, text, span, "");
}

static const char *cut(const Outline *outline, const Part *part) {
    if (part->count == 1)
        return cut_statement(outline, part->statement);
    const bool is_last = part->index + 1 == part->count;
    return splice(
        outline->arena, outline->text,
        is_last ? (PdecSpan){part[-1].span.end, part->span.end} : (PdecSpan){part->span.start, part[1].span.start}, "");
}

static const char *insert_line(PdecArena *arena, const char *text, size_t at, const char *line) {
    const bool is_open = !text[at] && !starts_line(text, at);
    return splice(arena, text, (PdecSpan){at, at}, pdec_arena_format(arena, "%s%s\n", is_open ? "\n" : "", line));
}

static const char *statement_text(const Outline *outline, const Part *part) {
    return part->count == 1 ? outline_slice(outline, with_comment(outline, part->statement))
                            : outline_statement(outline, part);
}

const char *rewrite_replace(const Outline *outline, const Part *part, bool is_whole, const char *statements) {
    const Statement *statement = part->statement;
    if (!statements)
        return is_whole ? cut_statement(outline, statement) : cut(outline, part);
    if (is_whole || part->count == 1)
        return splice(outline->arena, outline->text, statement->whole->span, statements);
    return insert_line(outline->arena, cut(outline, part), statement->whole->span.start, statements);
}

const char *rewrite_append(const Outline *outline, const Outline *typed) {
    const PdecSpan span = {typed->parts[0].statement->whole->span.start,
                           with_comment(typed, typed->parts[typed->count - 1].statement).end};
    return insert_line(outline->arena, outline->text, strlen(outline->text), outline_slice(typed, span));
}

/* ---- Merging ---- */

static const char *essence(const Outline *outline, const Expr *expr) {
    return expr ? outline_essence(outline, expr->span) : "";
}

/* What a part without a name is known by, or nullptr. Two equalities that give one left side its value on one place
 * could only contradict each other, so the second is meant to take the place of the first. */
static const char *identity(const Outline *outline, const Part *part) {
    const Statement *statement = part->statement;
    if (statement->keyword == KEYWORD_OUTPUT)
        return pdec_arena_format(outline->arena, "output %s", outline_essence(outline, part->span));
    if (statement->label)
        return statement->label->text;
    if (!keyword_is_term(statement->keyword))
        return nullptr;
    const Expr *relation = statement->body.items[0];
    const bool is_definition = statement->body.count == 1 && relation->kind == EXPR_EQUAL &&
                               expr_operand(relation, 0)->kind != EXPR_NUMBER &&
                               (PdecTermKind)statement->keyword != PDEC_DATA;
    const PdecSpan body = {relation->span.start, statement->body.items[statement->body.count - 1]->span.end};
    return pdec_arena_format(outline->arena, "%s %s|%s|%s|%s", statement->whole->text,
                             outline_essence(outline, is_definition ? expr_operand(relation, 0)->span : body),
                             essence(outline, statement->where), essence(outline, statement->otherwise),
                             essence(outline, statement->from));
}

/* The last part that the typed one supersedes, and how many there are. */
static const Part *find_superseded(const Outline *outline, const Outline *typed, const Part *part, size_t *count) {
    const char *known_by = part->names.count ? nullptr : identity(typed, part);
    const Part *last = nullptr;
    *count = 0;
    for (size_t p = 0; p < outline->count; p++) {
        const Part *old = &outline->parts[p];
        const char *other = known_by ? identity(outline, old) : nullptr;
        bool matches = other && strcmp(known_by, other) == 0;
        for (size_t i = 0; i < part->names.count; i++)
            for (size_t j = 0; j < old->names.count; j++)
                matches |= strcmp(part->names.items[i]->text, old->names.items[j]->text) == 0;
        last = matches ? old : last;
        *count += matches;
    }
    return last;
}

static bool is_coordinate(Keyword keyword) {
    return keyword == KEYWORD_SPACE || keyword == KEYWORD_TIME || keyword == KEYWORD_PARAMETER;
}

/* A coordinate joins the others, since `grad` and its kin act on those that have been declared so far. */
static const char *add(const Outline *outline, Keyword keyword, const char *statement) {
    size_t at = strlen(outline->text);
    for (size_t p = 1; p < outline->count && is_coordinate(keyword); p++)
        if (is_coordinate(outline->parts[p - 1].statement->keyword) &&
            !is_coordinate(outline->parts[p].statement->keyword))
            at = outline->parts[p].statement->whole->span.start;
    if (outline->count && is_coordinate(outline->parts[outline->count - 1].statement->keyword))
        at = strlen(outline->text);
    return insert_line(outline->arena, outline->text, at, statement);
}

static const char *merge_part(Outline outline, const Outline *typed, const Part *part, PdecWords *replaced) {
    size_t count = 0;
    const Part *old = find_superseded(&outline, typed, part, &count);
    if (!old)
        return add(&outline, part->statement->keyword, statement_text(typed, part));
    PDEC_PUSH(outline.arena, replaced->items, replaced->count, outline_statement(&outline, old));
    if (count > 1)
        return merge_part(outline_read(outline.arena, cut(&outline, old)), typed, part, replaced);
    if (old->statement->keyword == part->statement->keyword)
        return splice(outline.arena, outline.text, old->span, outline_slice(typed, part->span));
    return rewrite_replace(&outline, old, false, outline_statement(typed, part));
}

static bool is_all_new(const Outline *outline, const Outline *typed, const Part *first) {
    size_t count = 0;
    for (size_t i = 0; i < first->count; i++)
        if (find_superseded(outline, typed, first + i, &count))
            return false;
    return true;
}

const char *rewrite_merge(Outline outline, const Outline *typed, PdecWords *replaced) {
    for (const Part *part = typed->parts; part < typed->parts + typed->count;) {
        const Statement *statement = part->statement;
        const bool is_whole = part->index == 0 && is_all_new(&outline, typed, part);
        const char *text = is_whole
                               ? add(&outline, statement->keyword, outline_slice(typed, with_comment(typed, statement)))
                               : merge_part(outline, typed, part, replaced);
        outline = outline_read(outline.arena, text);
        part += is_whole ? part->count : 1;
    }
    return outline.text;
}

/* ---- Order ---- */

typedef struct {
    const Outline *outline;
    const Part *reader;
    const Part *late; /* a declaration that follows its reader */
} Search;

static bool is_parameter(const Part *part, const char *name) {
    for (size_t i = 0; part->statement->keyword == KEYWORD_LET && i < part->binding->parameters.count; i++)
        if (strcmp(part->binding->parameters.items[i]->text, name) == 0)
            return true;
    return false;
}

/* A name that is not declared may be a derivative's shorthand, whose base ends at one of its underscores. */
static void look_for_late(void *context, const Expr *expr) {
    Search *search = context;
    if (search->late || (expr->kind != EXPR_NAME && expr->kind != EXPR_CALL))
        return;
    char *name = pdec_arena_format(search->outline->arena, "%s", expr->text);
    const Part *declaration = outline_find(search->outline, name);
    for (char *mark = nullptr; !declaration && (mark = strrchr(name, '_'));) {
        *mark = '\0';
        declaration = outline_find(search->outline, name);
    }
    if (declaration && declaration > search->reader &&
        (is_coordinate(declaration->statement->keyword) || !is_parameter(search->reader, name)))
        search->late = declaration;
}

const char *rewrite_order(Outline outline) {
    const char *original = outline.text;
    for (size_t moves = 0; moves <= MOVES_PER_PART * outline.count; moves++) {
        Search search = {.outline = &outline};
        for (size_t p = 0; p < outline.count && !search.late; p++)
            part_visit(search.reader = &outline.parts[p], look_for_late, &search);
        if (!search.late)
            return outline.text;
        outline = outline_read(outline.arena, insert_line(outline.arena, cut(&outline, search.late),
                                                          search.reader->statement->whole->span.start,
                                                          statement_text(&outline, search.late)));
    }
    return original;
}

/* ---- Other views of the same program ---- */

const char *rewrite_declarations(const Outline *outline) {
    char *text = pdec_arena_format(outline->arena, "%s", outline->text);
    for (size_t p = 0; p < outline->count; p++) {
        const Statement *statement = outline->parts[p].statement;
        if (!keyword_is_term(statement->keyword) && statement->keyword != KEYWORD_TRAIN)
            continue;
        for (size_t at = statement->whole->span.start; at < statement->whole->span.end; at++)
            text[at] = text[at] == '\n' ? '\n' : ' ';
    }
    return text;
}

typedef struct {
    PdecArena *arena;
    const Expr *from;
    Exprs paths;
} PathList;

static void list_path(void *context, const Expr *expr) {
    PathList *list = context;
    const bool is_polygon = expr->kind == EXPR_CALL && strcmp(expr->text, "polygon") == 0 && expr->operands.count &&
                            expr_operand(expr, 0)->kind == EXPR_STRING;
    if (is_polygon || expr == list->from)
        PDEC_PUSH(list->arena, list->paths.items, list->paths.count, is_polygon ? expr_operand(expr, 0) : expr);
}

static int last_first(const void *a, const void *b) {
    const size_t first = (*(const Expr *const *)a)->span.start, second = (*(const Expr *const *)b)->span.start;
    return (first < second) - (first > second);
}

const char *rewrite_paths(const Outline *outline, const char *neighbour) {
    PathList list = {.arena = outline->arena};
    for (size_t p = 0; p < outline->count; p++) {
        list.from = outline->parts[p].statement->from;
        part_visit(&outline->parts[p], list_path, &list);
    }
    if (list.paths.count)
        qsort((void *)list.paths.items, list.paths.count, sizeof(const Expr *), last_first);
    const char *text = outline->text;
    for (size_t i = 0; i < list.paths.count; i++) {
        char *path = pdec_path_beside(neighbour, list.paths.items[i]->text), *absolute = realpath(path, nullptr);
        if (absolute && !strchr(absolute, '"'))
            text =
                splice(list.arena, text, list.paths.items[i]->span, pdec_arena_format(list.arena, "\"%s\"", absolute));
        free(absolute);
        free(path);
    }
    return text;
}
