/* Text to tokens. The patterns work on the bytes of UTF-8. */
%top{
#include "parser.h"
}

%{
#include <math.h>

#define YY_USER_ACTION                                                                                                 \
    *yylloc = (PdecSpan){yyextra->offset, yyextra->offset + (size_t)yyleng};                                           \
    yyextra->offset = yylloc->end;
#define GIVE(sort, token) return reader_take(yyextra, sort, *yylloc), token

static int word(Reader *reader, const char *text, PDE_STYPE *value, PdecSpan span);
%}

%option reentrant bison-bridge bison-locations prefix="pde_" extra-type="Reader *"
%option 8bit nodefault noinput nounput noyywrap never-interactive warn

TAIL      [\x80-\xbf]
/* Accented Latin, Greek and Cyrillic letters, the micro sign, subscripts, letter-like signs and East Asian scripts. */
LETTER    [A-Za-z_]|\xc2\xb5|\xc3[\x80-\x96\x98-\xb6\xb8-\xbf]|[\xc4-\xd3]{TAIL}|\xe2[\x82\x84]{TAIL}|[\xe1\xe4-\xed]{TAIL}{2}|\xf0\x9d{TAIL}{2}
/* With the no-break, thin and zero-width spaces, and the byte order mark. */
BLANK     [ \t\f\v]|\xc2\xa0|\xe2\x80[\x80-\x8d\xaf]|\xe2\x81\xa0|\xe3\x80\x80|\xef\xbb\xbf
CHARACTER [\xc2-\xdf]{TAIL}|[\xe0-\xef]{TAIL}{2}|[\xf0-\xf4]{TAIL}{3}
NUMBER    ([0-9]+\.?[0-9]*|\.[0-9]+)([eE]([-+]|"−")?[0-9]+)?

%%

%{
    if (yyextra->wants_expression) {
        yyextra->wants_expression = false;
        return T_EXPRESSION;
    }
    if (yyextra->is_abandoned)
        return T_YYEOF;
%}

{BLANK}+|#[^\r\n]*  ;
[\r\n]              yyextra->at_line_start = true;

"and"               GIVE(SORT_OTHER, T_AND);
"or"                GIVE(SORT_OTHER, T_OR);
"not"               GIVE(SORT_OTHER, T_NOT);
"in"                GIVE(SORT_OTHER, T_IN);
"where"             GIVE(SORT_OTHER, T_WHERE);
"from"              GIVE(SORT_OTHER, T_FROM);
"with"              GIVE(SORT_OTHER, T_WITH);
"over"              GIVE(SORT_OTHER, T_OVER);
"π"                 return word(yyextra, "pi", yylval, *yylloc);
{LETTER}({LETTER}|[0-9])* return word(yyextra, reader_text(yyextra, *yylloc), yylval, *yylloc);

{NUMBER}            {
    yylval->expr = reader_leaf(yyextra, EXPR_NUMBER, *yylloc, reader_text(yyextra, *yylloc));
    char *minus = strstr(yytext, "−");
    if (minus) {
        *minus = '-';
        memmove(minus + 1, minus + strlen("−"), strlen(minus + strlen("−")) + 1);
    }
    yylval->expr->number = strtod(yytext, nullptr);
    if (isinf(yylval->expr->number))
        reader_fail(yyextra, *yylloc, "this number is too large", nullptr, "numbers reach to about 1e308");
    GIVE(SORT_LITERAL, T_NUMBER);
}
\"[^"\r\n]*\"       {
    const char *text = reader_text(yyextra, (PdecSpan){yylloc->start + 1, yylloc->end - 1});
    yylval->expr = reader_leaf(yyextra, EXPR_STRING, *yylloc, text);
    GIVE(SORT_LITERAL, T_STRING);
}

[(\[]               GIVE(SORT_OPENING, yytext[0]);
[)\]]               GIVE(SORT_CLOSING, yytext[0]);
[-+*/^,:=<>]        GIVE(SORT_OTHER, yytext[0]);
"−"|"–"|"‐"|"‑"     GIVE(SORT_OTHER, '-');
"×"|"·"|"⋅"|"∙"|"∗" GIVE(SORT_OTHER, '*');
"÷"|"∕"|"⁄"         GIVE(SORT_OTHER, '/');
"**"                GIVE(SORT_OTHER, '^');
"=="                GIVE(SORT_OTHER, '=');
"<="|"≤"|"⩽"        GIVE(SORT_OTHER, T_AT_MOST);
">="|"≥"|"⩾"        GIVE(SORT_OTHER, T_AT_LEAST);
"!="|"&&"|"||"|"//"|{CHARACTER}|. GIVE(SORT_INVALID, T_PDE_UNDEF);
<<EOF>>             {
    *yylloc = (PdecSpan){yyextra->offset, yyextra->offset};
    GIVE(SORT_END, T_YYEOF);
}

%%

static int keyword_token(Reader *reader, Keyword keyword) {
    static const struct {
        int token;
        const char *form;
    } statements[KEYWORD_COUNT] = {
        [KEYWORD_CONST] = {T_CONST, "write `const a = 1, b = [1, 2]`"},
        [KEYWORD_SPACE] = {T_COORDINATE, "write `space x in [0, 1], y in [0, 1]`"},
        [KEYWORD_TIME] = {T_COORDINATE, "write `time t in [0, 1]`"},
        [KEYWORD_PARAMETER] = {T_COORDINATE, "write `parameter k in [1, 5]`"},
        [KEYWORD_DOMAIN] = {T_PLAIN, "write `domain x^2 + y^2 <= 1`"},
        [KEYWORD_NETWORK] = {T_NETWORK, "write `network u(x, t)` or `network [u, v](x, y)`"},
        [KEYWORD_UNKNOWN] = {T_UNKNOWN, "write `unknown k = 1` or `unknown k = 1 in [0, 5]`, with a first guess"},
        [KEYWORD_FIELD] = {T_FIELD, "write `field K(x, y) from \"k.csv\"`"},
        [KEYWORD_LET] = {T_LET, "write `let f = x^2` or `let g(s) = s^2`"},
        [KEYWORD_OUTPUT] = {T_PLAIN, "write `output u, speed = norm(grad(u))`"},
        [KEYWORD_TRAIN] = {T_PLAIN, "write `train tanabe(steps = 100)`"},
    };
    if (keyword_is_term(keyword)) {
        reader->next_form = "a term reads `KIND label: a = b where CONDITION from \"FILE\" with OPTION = VALUE`";
        return T_TERM;
    }
    reader->next_form = statements[keyword].form;
    return statements[keyword].token;
}

static int word(Reader *reader, const char *text, PDE_STYPE *value, PdecSpan span) {
    value->expr = reader_leaf(reader, EXPR_NAME, span, text);
    if (reader_expects_keyword(reader)) {
        const Keyword keyword = keyword_find(text);
        const bool is_periodic = strcmp(text, "periodic") == 0;
        if (keyword != KEYWORD_COUNT) {
            reader_take(reader, SORT_KEYWORD, span);
            return keyword_token(reader, keyword);
        }
        if (is_periodic || strcmp(text, "otherwise") == 0) {
            reader_take(reader, SORT_SUFFIX, span);
            return is_periodic ? T_PERIODIC : T_OTHERWISE;
        }
    }
    reader_take(reader, SORT_NAME, span);
    return T_NAME;
}
