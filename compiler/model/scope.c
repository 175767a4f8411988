#include "model/scope.h"

#include "base/memory.h"

#include <string.h>

enum {
    NAMES_PER_STEP = 16, /* comparisons that count as one step of work */
    LONGEST_SHORTHAND = 256
};

static const Symbol *find_prefix(Checker *checker, const char *name, size_t length) {
    const Symbol *symbol = checker->scope;
    size_t passed = 0;
    for (; symbol && (strncmp(symbol->name, name, length) != 0 || symbol->name[length]); symbol = symbol->outer)
        passed++;
    checker->work += passed / NAMES_PER_STEP;
    return symbol;
}

const Symbol *scope_find(Checker *checker, const char *name) {
    return find_prefix(checker, name, strlen(name));
}

size_t scope_coordinate(Checker *checker, const char *name) {
    const Symbol *symbol = scope_find(checker, name);
    if (!symbol || !symbol->value.kind || symbol->kind != SYMBOL_COORDINATE)
        return PDEC_NONE;
    return node_info(checker->graph, symbol->value.nodes[0])->index;
}

static void push(Checker *checker, const char *name, Symbol symbol) {
    symbol.name = name;
    symbol.outer = checker->scope;
    checker->scope = pdec_arena_copy(checker->arena, &symbol, 1, sizeof symbol);
}

void scope_bind(Checker *checker, const char *name, Value value) {
    push(checker, name, (Symbol){.kind = SYMBOL_LOCAL, .value = value});
}

bool symbol_takes(const Symbol *symbol, size_t coordinate) {
    for (size_t i = 0; i < symbol->arity; i++)
        if (symbol->signature[i] == coordinate)
            return true;
    return false;
}

static void refuse_shorthand(Checker *checker, const Symbol *symbol) {
    const Shorthand shorthand = scope_shorthand(checker, symbol->name);
    if (!shorthand.base || shorthand.base->kind != SYMBOL_NETWORK)
        return;
    for (size_t i = 0; i < shorthand.order; i++)
        if (!symbol_takes(shorthand.base, shorthand.coordinates[i]))
            return;
    checker_fail(checker, symbol->declaration, "choose another name, such as one without `_`",
                 "`%s` already means a derivative of the network output `%s`", symbol->name, shorthand.base->name);
}

void scope_declare(Checker *checker, const Expr *name, Symbol symbol) {
    if (scope_find(checker, name->text)) {
        checker_fail(checker, name, "choose another name", "`%s` is already declared", name->text);
        return;
    }
    symbol.declaration = name;
    push(checker, name->text, symbol);
    refuse_shorthand(checker, checker->scope);
    const size_t length = strlen(name->text);
    for (const Symbol *earlier = checker->scope; earlier && symbol.kind == SYMBOL_NETWORK; earlier = earlier->outer)
        if (strncmp(earlier->name, name->text, length) == 0 && earlier->name[length] == '_')
            refuse_shorthand(checker, earlier);
}

/* Splits a suffix into the names of coordinates. ways[i] counts, up to 2, the splits of what follows byte i. */
static Shorthand split_suffix(Checker *checker, const Symbol *base, const char *suffix) {
    const PdecProgram *program = checker->program;
    const size_t length = strlen(suffix);
    size_t ways[LONGEST_SHORTHAND + 1] = {}, first[LONGEST_SHORTHAND] = {};
    ways[length] = 1;
    for (size_t at = length; at-- > 0;)
        for (size_t c = 0; c < program->coordinate_count; c++) {
            const size_t size = strlen(program->coordinates[c].name);
            if (strncmp(suffix + at, program->coordinates[c].name, size) == 0 && ways[at + size]) {
                ways[at] = pdec_min(ways[at] + ways[at + size], 2);
                first[at] = c;
            }
        }
    Shorthand shorthand = {.base = length && ways[0] ? base : nullptr, .is_ambiguous = ways[0] > 1};
    for (size_t at = 0; shorthand.base && at < length; at += strlen(program->coordinates[first[at]].name))
        PDEC_PUSH(checker->arena, shorthand.coordinates, shorthand.order, first[at]);
    return shorthand;
}

Shorthand scope_shorthand(Checker *checker, const char *name) {
    const size_t length = strlen(name);
    for (size_t at = length <= LONGEST_SHORTHAND ? length : 0; at-- > 1;) {
        const Symbol *base = name[at] == '_' ? find_prefix(checker, name, at) : nullptr;
        if (!base || base->kind <= SYMBOL_UNKNOWN)
            continue;
        const Shorthand shorthand = split_suffix(checker, base, name + at + 1);
        if (shorthand.base)
            return shorthand;
    }
    return (Shorthand){};
}

const char *scope_list_signature(Checker *checker, const Symbol *symbol) {
    const char *list = "";
    for (size_t i = 0; i < symbol->arity; i++)
        list = TEXT("%s%s`%s`", list, list_separator(i, symbol->arity, " and "),
                    symbol->binding->parameters.items[i]->text);
    return list;
}

bool names_are_distinct(Checker *checker, Exprs names) {
    if (names.count > PDEC_MAX_COORDINATES) {
        checker_fail(checker, names.items[PDEC_MAX_COORDINATES], nullptr, "a list of names holds at most %d",
                     PDEC_MAX_COORDINATES);
        return false;
    }
    for (size_t i = 0; i < names.count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(names.items[i]->text, names.items[j]->text) == 0) {
                checker_fail(checker, names.items[i], "name each once", "`%s` is named twice", names.items[i]->text);
                return false;
            }
    return true;
}
