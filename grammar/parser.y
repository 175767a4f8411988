/* Tokens to tree. Options and named outputs are parsed as ordinary `=` relations; the checker tells them apart. */
%require "3.6"
%define api.pure full
%define api.prefix {pde_}
%define api.token.prefix {T_}
%define api.location.type {PdecSpan}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {void *scanner}
%parse-param {Reader *reader}

%code requires {
#include "syntax/reader.h"
}

%code provides {
#define YYSTYPE PDE_STYPE
#define YYLTYPE         PDE_LTYPE
}

%code {
#include "base/memory.h"
#include "lexer.h"

#define YYLLOC_DEFAULT(span, parts, count)                                                                             \
    ((span) = (PdecSpan){(count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, YYRHSLOC(parts, count).end})
#define ONE(item) reader_append(reader, (Exprs){}, item)
#define UNARY(kind, span, a) reader_branch(reader, kind, span, ONE(a))
#define BINARY(kind, span, a, b) reader_branch(reader, kind, span, reader_append(reader, ONE(a), b))

static Statement *bind(Reader *reader, Statement *statement, Binding binding, PdecSpan span) {
    binding.span = span;
    PDEC_PUSH(reader->arena, statement->bindings, statement->binding_count, binding);
    return statement;
}

static Statement *begin(Reader *reader, const Expr *keyword) {
    Statement *statement = PDEC_MAKE(reader->arena, Statement, 1);
    *statement = (Statement){.keyword = keyword_find(keyword->text), .whole = keyword};
    return statement;
}

/* Bison calls this only when its stack is full. */
static void pde_error(const PdecSpan *span, void *, Reader *reader, const char *) {
    reader_fail(reader, *span, "this expression nests too deeply", nullptr, "name its parts with `let`");
}
}

%union {
    Expr *expr;
    Exprs list;
    ExprKind kind;
    Binding binding;
    Statement *statement;
}

%token <expr> NAME "a name" NUMBER "a number" STRING "a file's name in quotes" OTHERWISE "`otherwise`"
%token <expr> CONST COORDINATE NETWORK UNKNOWN FIELD LET TERM PLAIN
%token AND OR NOT IN "`in`" WHERE "`where`" FROM "`from`" WITH "`with`" OVER PERIODIC "`periodic`" AT_MOST AT_LEAST
%token EXPRESSION

%type <expr> expr conjunction negation relation sum product signed power primary argument range
%type <list> exprs arguments names parameters outputs
%type <kind> comparison
%type <binding> constant coordinate network unknown definition field
%type <statement> statement constants coordinates networks unknowns definitions clauses

%initial-action { @$ = (PdecSpan){0, 0}; }

%%

text: statements | EXPRESSION expr { reader->expression = $2; };

statements
    : %empty
    | statements statement {
        $2->whole = reader_leaf(reader, EXPR_NAME, @2, $2->whole->text);
        PDEC_PUSH(reader->arena, reader->tree.statements, reader->tree.count, *$2);
    }
    | statements error
    ;

statement
    : constants | coordinates | networks | unknowns | definitions | clauses
    | PLAIN exprs { $$ = begin(reader, $1); $$->body = $2; }
    ;

constants: CONST constant { $$ = bind(reader, begin(reader, $1), $2, @2); }
    | constants ',' constant { $$ = bind(reader, $1, $3, @3); };
coordinates: COORDINATE coordinate { $$ = bind(reader, begin(reader, $1), $2, @2); }
    | coordinates ',' coordinate { $$ = bind(reader, $1, $3, @3); };
networks: NETWORK network { $$ = bind(reader, begin(reader, $1), $2, @2); }
    | networks ',' network { $$ = bind(reader, $1, $3, @3); };
unknowns: UNKNOWN unknown { $$ = bind(reader, begin(reader, $1), $2, @2); }
    | unknowns ',' unknown { $$ = bind(reader, $1, $3, @3); };
definitions: LET definition { $$ = bind(reader, begin(reader, $1), $2, @2); }
    | definitions ',' definition { $$ = bind(reader, $1, $3, @3); };

constant: NAME '=' expr { $$ = (Binding){.names = ONE($1), .value = $3}; };

coordinate
    : NAME range { $$ = (Binding){.names = ONE($1), .range = $2}; }
    | NAME range PERIODIC { $$ = (Binding){.names = ONE($1), .range = $2, .is_periodic = true}; }
    ;

network
    : outputs parameters { $$ = (Binding){.names = $1, .parameters = $2}; }
    | outputs parameters '=' expr { $$ = (Binding){.names = $1, .parameters = $2, .value = $4}; }
    ;

unknown: constant | constant range { $$ = $1; $$.range = $2; };

definition
    : constant
    | NAME parameters '=' expr { $$ = (Binding){.names = ONE($1), .parameters = $2, .value = $4}; }
    ;

field
    : NAME parameters { $$ = (Binding){.names = ONE($1), .parameters = $2}; }
    | NAME parameters '=' STRING { $$ = (Binding){.names = ONE($1), .parameters = $2, .value = $4}; }
    ;

range: IN '[' expr ',' expr ']' { $$ = BINARY(EXPR_LIST, ((PdecSpan){@2.start, @6.end}), $3, $5); };
outputs: NAME { $$ = ONE($1); } | '[' names ']' { $$ = $2; };
parameters: '(' names ')' { $$ = $2; };
names: NAME { $$ = ONE($1); } | names ',' NAME { $$ = reader_append(reader, $1, $3); };

/* The clauses that follow a term or a field may come in any order. */
clauses
    : TERM exprs { $$ = begin(reader, $1); $$->body = $2; }
    | TERM NAME ':' exprs { $$ = begin(reader, $1); $$->label = $2; $$->body = $4; }
    | FIELD field FROM STRING { $$ = bind(reader, begin(reader, $1), $2, @2); $$->from = $4; }
    | clauses WHERE expr { $$ = $1; reader_set_clause(reader, &$$->where, $3, @2); }
    | clauses OTHERWISE { $$ = $1; reader_set_clause(reader, &$$->otherwise, $2, @2); }
    | clauses FROM STRING { $$ = $1; reader_set_clause(reader, &$$->from, $3, @2); }
    | clauses WITH exprs {
        $$ = $1;
        for (size_t i = 0; i < $3.count; i++)
            $$->options = reader_append(reader, $$->options, $3.items[i]);
    }
    ;

exprs: expr { $$ = ONE($1); } | exprs ',' expr { $$ = reader_append(reader, $1, $3); };

expr: conjunction | expr OR conjunction { $$ = BINARY(EXPR_OR, @$, $1, $3); };
conjunction: negation | conjunction AND negation { $$ = BINARY(EXPR_AND, @$, $1, $3); };
negation: relation | NOT negation { $$ = UNARY(EXPR_NOT, @$, $2); };
relation: sum | relation comparison sum { $$ = BINARY($2, @$, $1, $3); };

comparison
    : '=' { $$ = EXPR_EQUAL; }
    | '<' { $$ = EXPR_LESS; }
    | '>' { $$ = EXPR_GREATER; }
    | AT_MOST { $$ = EXPR_AT_MOST; }
    | AT_LEAST { $$ = EXPR_AT_LEAST; }
    ;

sum
    : product
    | sum '+' product { $$ = BINARY(EXPR_ADD, @$, $1, $3); }
    | sum '-' product { $$ = BINARY(EXPR_SUBTRACT, @$, $1, $3); }
    ;

product
    : signed
    | product '*' signed { $$ = BINARY(EXPR_MULTIPLY, @$, $1, $3); }
    | product '/' signed { $$ = BINARY(EXPR_DIVIDE, @$, $1, $3); }
    ;

signed: power | '-' signed { $$ = UNARY(EXPR_NEGATE, @$, $2); } | '+' signed { $$ = $2; };
power: primary | primary '^' signed { $$ = BINARY(EXPR_POWER, @$, $1, $3); };

primary
    : NUMBER | STRING | NAME
    | '(' expr ')' { $$ = $2; $$->is_grouped = true; $$->span = @$; }
    | '[' exprs ']' { $$ = reader_branch(reader, EXPR_LIST, @$, $2); }
    | NAME '(' ')' { $$ = reader_leaf(reader, EXPR_CALL, @$, $1->text); }
    | NAME '(' arguments ')' { $$ = reader_branch(reader, EXPR_CALL, @$, $3); $$->text = $1->text; }
    | primary '[' exprs ']' {
        $$ = $1;
        for (size_t i = 0; i < $3.count; i++)
            $$ = BINARY(EXPR_INDEX, @$, $$, $3.items[i]);
    }
    ;

arguments: argument { $$ = ONE($1); } | arguments ',' argument { $$ = reader_append(reader, $1, $3); };

argument
    : expr
    | expr OVER NAME { $$ = BINARY(EXPR_OVER, @$, $1, $3); }
    | expr OVER NAME WHERE expr {
        $$ = reader_branch(reader, EXPR_OVER, @$, reader_append(reader, reader_append(reader, ONE($1), $3), $5));
    }
    ;

%%

/* Sums up the tokens that could have come: a long list would hide the likely one. */
static int yyreport_syntax_error(const yypcontext_t *context, void *, Reader *reader) {
    yysymbol_kind_t symbols[YYNTOKENS];
    const int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    const char *expected = nullptr, *summary = nullptr;
    bool expects_operator = false;
    for (int i = 0; i < count; i++) {
        const char *name = yysymbol_name(symbols[i]);
        if (name[0] == '\'')
            name = pdec_arena_format(reader->arena, "`%c`", name[1]);
        expected = expected ? pdec_arena_format(reader->arena, "%s or %s", expected, name) : name;
        expects_operator |= symbols[i] == YYSYMBOL_AND;
        if (symbols[i] == YYSYMBOL_NUMBER)
            summary = "a value";
        else if (symbols[i] == YYSYMBOL_YYEOF)
            summary = "the end of the statement";
    }
    if (expects_operator && !summary)
        summary = "an operator";
    reader_advise(reader, summary ? summary : expected, expects_operator);
    return 0;
}
