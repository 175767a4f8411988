/* A syntax error is mostly a habit from paper or from another language. The last two tokens tell which. */
#include "base/memory.h"
#include "syntax/reader.h"
#include "syntax/suggest.h"

#include <string.h>

/* Each entry lists, between spaces, the characters that it is about. */
static const char *help_for_character(const char *character) {
    static const struct {
        const char *characters, *help;
    } habits[] = {
        {" ' ′ ″ ’ ", "write a derivative with its coordinate, as `u_x` or `u_tt`; text goes in double quotes"},
        {" ² ³ ¹ ⁴ ⁻ ", "write a power with `^`, as in `x^2`"},
        {" ∂ ", "write a derivative as `u_x` or `diff(u, x)`"},
        {" ∇ ∆ ", "write `grad(u)`, `div(U)`, `curl(U)` or `laplacian(u)`"},
        {" ∫ ", "write `integral(f, s, a, b)` or `integral(f over domain)`"},
        {" √ ", "write `sqrt(x)`"},
        {" ∈ ", "write `in`"},
        {" ∞ ", "a range must be finite: end it where the solution has settled"},
        {" ; ", "statements need no separator, as each starts with a keyword"},
        {" & && ", "write `and`"},
        {" | || ", "write `abs(x)` or `norm(U)` for a size, and `or` between conditions"},
        {" ! != ≠ ~ ", "write `not`, as in `not x = 0`"},
        {" % // ", "a comment starts with `#`; a remainder is `mod(a, b)`"},
        {" { } ", "group with `(` and `)`; a vector is `[a, b]`"},
        {" “ ” „ ", "text goes in straight double quotes, as in \"wells.csv\""},
        {" \" ", "close it with `\"` on the same line"},
        {" \\ ", "a statement goes on over line breaks by itself, and Greek letters are typed as they are"},
        {" . ", "a component is `U[1]`, and a product of vectors `dot(a, b)`"},
        {" @ ", "write `dot(A, b)`"},
    };
    for (size_t i = 0; i < PDEC_LENGTH(habits); i++) {
        const char *found = strstr(habits[i].characters, character);
        if (found && found[-1] == ' ' && found[strlen(character)] == ' ')
            return habits[i].help;
    }
    return NULL;
}

static void advise_on_character(Reader *reader, const char *text) {
    const PdecSpan span = reader->current.span;
    const unsigned char byte = (unsigned char)text[0];
    if (text[1] == '\0' && (byte < ' ' || byte > '~')) {
        const PdecMessage message = {.file.path = reader->file->path, .help = "save the file as UTF-8 text"};
        pdec_report(reader->diagnostics, message, "byte %zu (0x%02x) is not part of any text", span.start + 1, byte);
        reader->error_count++;
        reader->is_abandoned = true;
        return;
    }
    const char *message =
        byte == '"' ? "this text has no closing quote" : pdec_arena_format(reader->arena, "unexpected `%s`", text);
    reader_fail(reader, span, message, NULL, help_for_character(text));
}

static void advise_on_keyword(Reader *reader, const char *word) {
    Suggestion near = {.word = word};
    for (size_t keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        suggestion_consider(&near, keyword_name((Keyword)keyword));
    reader_fail(reader, reader->current.span, pdec_arena_format(reader->arena, "expected a keyword, found `%s`", word),
                "a statement starts here",
                near.best ? pdec_arena_format(reader->arena, "did you mean `%s`?", near.best)
                          : "start it with a keyword such as `const`, `let`, `equation`, `initial` or `boundary`");
}

static void advise_on_bracket(Reader *reader) {
    const size_t at = reader->brackets[reader->bracket_count - 1];
    const char opening = reader->file->text[at];
    reader_fail(reader, (PdecSpan){at, at + 1}, pdec_arena_format(reader->arena, "this `%c` is not closed", opening),
                NULL, pdec_arena_format(reader->arena, "add the missing `%c`", opening == '(' ? ')' : ']'));
}

static void advise_on_product(Reader *reader, const char *before, const char *found) {
    const char *help = pdec_arena_format(reader->arena, "multiplication is always written: `%s*%s`", before, found);
    if (strcmp(found, "on") == 0 || strcmp(found, "at") == 0 || strcmp(found, "for") == 0 || strcmp(found, "if") == 0)
        help = "a term's place follows `where`, as in `boundary u = 0 where x = 1`";
    else if (reader->bracket_count > 0 && reader->previous.span.end < reader->current.span.start)
        help = "write `,` between items, or `*` for a product";
    else if (reader->previous.sort == SORT_CLOSING || reader->current.sort == SORT_OPENING)
        help = "multiplication is always written, with `*`";
    reader_fail(reader, (PdecSpan){reader->previous.span.start, reader->current.span.end},
                pdec_arena_format(reader->arena, "an operator is missing between `%s` and `%s`", before, found), NULL,
                help);
}

void reader_advise(Reader *reader, const char *expected, bool expects_operator) {
    const Token current = reader->current, previous = reader->previous;
    const char *found = reader_text(reader, current.span), *before = reader_text(reader, previous.span);
    const bool starts_value = current.sort == SORT_NAME || current.sort == SORT_LITERAL || current.sort == SORT_OPENING;
    const bool ends_statement = current.sort == SORT_KEYWORD || current.sort == SORT_END;
    if (current.sort == SORT_INVALID)
        advise_on_character(reader, found);
    else if (previous.sort == SORT_NAME && previous.starts_line && keyword_find(before) != KEYWORD_COUNT)
        reader_fail(reader, previous.span,
                    pdec_arena_format(reader->arena, "the statement before `%s` is not finished", before), NULL,
                    "it ends in an operator, a comma or a keyword: complete it, or remove that");
    else if (reader->bracket_count > 0 && expects_operator && (ends_statement || current.sort == SORT_CLOSING))
        advise_on_bracket(reader);
    else if (previous.sort == SORT_END ||
             (starts_value && current.starts_line && reader->bracket_count == 0 && previous.sort != SORT_OTHER))
        advise_on_keyword(reader, found);
    else if (starts_value && expects_operator)
        advise_on_product(reader, before, found);
    else if (ends_statement)
        reader_fail(reader, previous.span, pdec_arena_format(reader->arena, "expected %s after this", expected), NULL,
                    reader->form);
    else
        reader_fail(reader, current.span, pdec_arena_format(reader->arena, "expected %s, found `%s`", expected, found),
                    NULL, reader->form);
}
