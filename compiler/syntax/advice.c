/* A syntax error is mostly a habit from paper or from another language. The last two tokens tell which. */
#include "base/memory.h"
#include "syntax/reader.h"
#include "syntax/suggest.h"

#include <ctype.h>
#include <string.h>

static const char number_help[] = "write a number in one piece and with a decimal point, as `12000.5` or `1.2e4`";

/* The list has a space on both sides of each word. */
static bool is_listed(const char *list, const char *word) {
    for (const char *at = list; *word && (at = strstr(at, word)); at++)
        if (at > list && at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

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
        {" ? ", "write `if(condition, a, b)`"},
        {" ° ", "angles are in radians, as in `30*pi/180`; a unit goes in a comment"},
        {" @ ", "write `dot(A, b)`"},
    };
    for (size_t i = 0; i < PDEC_LENGTH(habits); i++)
        if (is_listed(habits[i].characters, character))
            return habits[i].help;
    return nullptr;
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
    reader_fail(reader, span, message, nullptr, help_for_character(text));
}

static void advise_on_keyword(Reader *reader, const char *word) {
    Suggestion near = {.word = word};
    for (size_t keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        suggestion_consider(&near, keyword_name((Keyword)keyword));
    const char *help = "start it with a keyword such as `const`, `let`, `equation`, `initial` or `boundary`";
    if (is_listed(" maximize maximise ", word))
        help = "to maximise something, `minimize` its negative";
    else if (near.best)
        help = pdec_arena_format(reader->arena, "did you mean `%s`?", near.best);
    reader_fail(reader, reader->current.span, pdec_arena_format(reader->arena, "expected a keyword, found `%s`", word),
                "a statement starts here", help);
}

static void advise_on_bracket(Reader *reader) {
    const size_t at = reader->brackets[reader->bracket_count - 1];
    const char opening = reader->file->text[at];
    reader_fail(reader, (PdecSpan){at, at + 1}, pdec_arena_format(reader->arena, "this `%c` is not closed", opening),
                nullptr, pdec_arena_format(reader->arena, "add the missing `%c`", opening == '(' ? ')' : ']'));
}

/* Two values side by side are mostly a product, but for the rest that advice would lead astray. */
static const char *help_for_neighbours(const Reader *reader, const char *before, const char *found) {
    const Token previous = reader->previous, current = reader->current;
    const bool is_item = reader->bracket_count > 0 && previous.span.end < current.span.start;
    if (is_listed(" on at for if ", found))
        return "a term's place follows `where`, as in `boundary u = 0 where x = 1`";
    if (is_listed(" weight points missing interpolation ", found))
        return pdec_arena_format(reader->arena, "options follow `with`, as in `with %s = ...`", found);
    if (strcmp(before, "if") == 0)
        return "write `if(condition, a, b)`";
    if (is_listed(" sin cos tan sinh cosh tanh exp log ln sqrt abs grad div curl laplacian ", before))
        return pdec_arena_format(reader->arena, "a function takes brackets: `%s(%s)`", before, found);
    if (previous.sort == SORT_CLOSING && *found == '_')
        return "the derivative of an expression is `diff(f, x)`";
    if (is_item)
        return "write `,` between items, or `*` for a product";
    if (isdigit((unsigned char)*before) && (isdigit((unsigned char)*found) || *found == '_' || *found == '.'))
        return number_help;
    if (previous.sort == SORT_CLOSING || current.sort == SORT_OPENING)
        return "multiplication is always written, with `*`";
    return pdec_arena_format(reader->arena, "multiplication is always written: `%s*%s`", before, found);
}

static void advise_on_neighbours(Reader *reader, const char *before, const char *found) {
    reader_fail(reader, (PdecSpan){reader->previous.span.start, reader->current.span.end},
                pdec_arena_format(reader->arena, "an operator is missing between `%s` and `%s`", before, found),
                nullptr, help_for_neighbours(reader, before, found));
}

/* As in `const k = 1,5`. */
static bool follows_decimal_comma(const Reader *reader) {
    const char *found = reader->file->text + reader->current.span.start;
    return reader->current.span.start >= 2 && isdigit((unsigned char)found[-2]) && found[-1] == ',' &&
           isdigit((unsigned char)*found);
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
                    pdec_arena_format(reader->arena, "the statement before `%s` is not finished", before), nullptr,
                    "it ends in an operator, a comma or a keyword: complete it, or remove that");
    else if (reader->bracket_count > 0 && expects_operator && (ends_statement || current.sort == SORT_CLOSING))
        advise_on_bracket(reader);
    else if (previous.sort == SORT_END ||
             (starts_value && current.starts_line && reader->bracket_count == 0 && previous.sort != SORT_OTHER))
        advise_on_keyword(reader, found);
    else if (starts_value && expects_operator)
        advise_on_neighbours(reader, before, found);
    else if (ends_statement)
        reader_fail(reader, previous.span, pdec_arena_format(reader->arena, "expected %s after this", expected),
                    nullptr, reader->form);
    else
        reader_fail(reader, current.span, pdec_arena_format(reader->arena, "expected %s, found `%s`", expected, found),
                    nullptr, follows_decimal_comma(reader) ? number_help : reader->form);
}
