/* Changing the program: each change makes a new text, which stands only if all of it passes the checks. */
#include "cli/repl/prompt.h"
#include "cli/repl/rewrite.h"

#include <stdlib.h>
#include <string.h>

static bool passes(const Prompt *prompt, const char *text) {
    const CheckRequest request = {.file = {prompt->state.path, text}, .is_partial = true};
    Problem *problem = problem_check(&request, &(PdecDiagnostics){});
    const bool has_passed = problem != nullptr;
    problem_destroy(problem);
    return has_passed;
}

/* A statement that keeps an old place may read a name that was typed later. Names also occur where they declare
 * nothing and read nothing, as options do, so a text that passes is left in its order. */
static bool change(Prompt *prompt, const char *text) {
    const char *ordered = rewrite_order(outline_read(prompt->arena, text));
    const bool is_in_order = strcmp(ordered, text) == 0 || passes(prompt, text);
    return prompt_set_program(prompt, (PdecText){prompt->state.path, is_in_order ? text : ordered});
}

/* It has no parts after a mistake. */
static Outline read_statements(Prompt *prompt, const char *text) {
    const Outline typed = outline_parse(prompt->arena, (PdecText){"input", text}, &prompt->diagnostics);
    if (typed.is_valid && typed.count == 0)
        prompt_fail(prompt, "write one such as `equation u_t = u_xx`", "expected a statement");
    return typed;
}

bool prompt_state(Prompt *prompt, const char *argument) {
    const Outline typed = read_statements(prompt, argument);
    PdecWords replaced = {};
    if (typed.count == 0 || !change(prompt, rewrite_merge(prompt_outline(prompt), &typed, &replaced)))
        return false;
    for (size_t r = 0; r < replaced.count; r++)
        fprintf(stderr, "replaced: %s\n", replaced.items[r]);
    return true;
}

bool prompt_assign(Prompt *prompt, const Expr *equality) {
    const Outline outline = prompt_outline(prompt);
    const Part *part = expr_is_naming(equality) ? outline_find(&outline, expr_operand(equality, 0)->text) : nullptr;
    const Keyword keyword = part ? part->statement->keyword : KEYWORD_COUNT;
    if (keyword != KEYWORD_CONST && keyword != KEYWORD_UNKNOWN && keyword != KEYWORD_LET)
        return prompt_fail(prompt, "start it with `const`, `let`, `equation`, `initial`, `boundary` or another keyword",
                           "this statement has no keyword");
    const PdecSpan value = part->binding->value->span;
    return prompt_state(prompt, pdec_arena_format(prompt->arena, "%s %s%s%s", keyword_name(keyword),
                                                  outline_slice(&outline, (PdecSpan){part->span.start, value.start}),
                                                  expr_source(prompt->arena, expr_operand(equality, 1)),
                                                  outline_slice(&outline, (PdecSpan){value.end, part->span.end})));
}

bool prompt_add(Prompt *prompt, const char *argument) {
    const Outline outline = prompt_outline(prompt), typed = read_statements(prompt, argument);
    return typed.count && change(prompt, rewrite_append(&outline, &typed));
}

/* ---- Pointing at a statement ---- */

/* A name picks one part of its statement, and all other ways pick the whole. */
typedef struct {
    const Part *part;
    bool is_whole;
} Target;

static bool is_picked(const Outline *outline, const Statement *statement, const char *word) {
    char *end = nullptr;
    const size_t line = strtoul(word, &end, 10);
    if (*end)
        return strcmp(statement->whole->text, word) == 0;
    return outline_line(outline, statement->whole->span.start) <= line &&
           line <= outline_line(outline, statement->whole->span.end);
}

static const Part *find_label(const Outline *outline, const char *word) {
    for (size_t p = 0; p < outline->count; p++)
        if (outline->parts[p].statement->label && strcmp(outline->parts[p].statement->label->text, word) == 0)
            return &outline->parts[p];
    return nullptr;
}

/* Its part is nullptr after a mistake. */
static Target find_target(Prompt *prompt, const Outline *outline, const char *word) {
    const Part *found = outline_find(outline, word), *labelled = find_label(outline, word);
    if (found && labelled) {
        prompt_fail(prompt, "give the line, as `show` numbers it", "`%s` is both a name and a label", word);
        return (Target){};
    }
    if (found || labelled)
        return (Target){found ? found : labelled, false};
    const char *lines = "";
    size_t count = 0;
    for (size_t p = 0; p < outline->count; p += outline->parts[p].count)
        if (is_picked(outline, outline->parts[p].statement, word)) {
            found = &outline->parts[p];
            lines = pdec_arena_format(prompt->arena, "%s%s%zu", lines, count++ ? ", " : "",
                                      outline_line(outline, found->statement->whole->span.start));
        }
    if (count == 1)
        return (Target){found, true};
    if (count)
        prompt_fail(prompt, pdec_arena_format(prompt->arena, "give its line or its name; they are on lines %s", lines),
                    "`%s` could be any of %zu statements", word, count);
    else
        prompt_fail(prompt, "give a name, a label, a keyword, or a line as `show` numbers it",
                    "`%s` is no statement of the program", word);
    return (Target){};
}

static const char *target_text(const Outline *outline, Target target) {
    return target.is_whole ? expr_source(outline->arena, target.part->statement->whole)
                           : outline_statement(outline, target.part);
}

static bool replace_target(Prompt *prompt, const char *word, const char *statements) {
    const Outline outline = prompt_outline(prompt);
    const Target target = find_target(prompt, &outline, word);
    if (!target.part || !change(prompt, rewrite_replace(&outline, target.part, target.is_whole, statements)))
        return false;
    fprintf(stderr, "%s: %s\n", statements ? "replaced" : "dropped", target_text(&outline, target));
    return true;
}

bool prompt_drop(Prompt *prompt, const char *argument) {
    return replace_target(prompt, argument, nullptr);
}

bool prompt_replace(Prompt *prompt, const char *argument) {
    const size_t length = strcspn(argument, " \t\n");
    const char *statements = argument + length + strspn(argument + length, " \t\n");
    if (strncmp(statements, "with ", strlen("with ")) == 0)
        statements += strlen("with") + strspn(statements + strlen("with"), " ");
    return read_statements(prompt, statements).count &&
           replace_target(prompt, pdec_arena_format(prompt->arena, "%.*s", (int)length, argument), statements);
}

bool prompt_edit(Prompt *prompt, const char *argument) {
    const Outline outline = prompt_outline(prompt);
    const Target target = find_target(prompt, &outline, argument);
    if (target.part)
        prompt->draft = pdec_arena_format(prompt->arena, "replace %s with %s", argument, target_text(&outline, target));
    return target.part != nullptr;
}
