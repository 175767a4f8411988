#include "run/flags.h"

#include "base/diagnostic.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELP_COLUMN = 26
};

PdecExit pdec_usage_error(const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = pdec_vformat(format, arguments);
    va_end(arguments);
    pdec_report(&(PdecDiagnostics){.stream = stderr}, (PdecMessage){.help = help}, "%s", text);
    free(text);
    return PDEC_EXIT_USAGE;
}

const char *pdec_flag_choice(const PdecFlag *flag, size_t member, PdecArena *arena) {
    const char *name = flag->value;
    for (; member > 0; member--) {
        name = strchr(name, '|');
        if (!name++)
            return nullptr;
    }
    return pdec_arena_format(arena, "%.*s", (int)strcspn(name, "|"), name);
}

static const char *set_choice(const PdecFlag *flag, const char *text, unsigned *field, PdecArena *arena) {
    const char *expected = "";
    for (unsigned member = 0;; member++) {
        const char *name = pdec_flag_choice(flag, member, arena);
        if (!name)
            return expected;
        if (!strcmp(name, text)) {
            *field = member;
            return nullptr;
        }
        const char *joint = pdec_flag_choice(flag, member + 1, arena) ? ", " : " or ";
        expected = pdec_arena_format(arena, "%s%s`%s`", expected, member ? joint : "", name);
    }
}

static double read_number(const char *text) {
    char *end = nullptr;
    const double number = strtod(text, &end);
    return end == text || *end ? (double)NAN : number;
}

const char *pdec_flag_set(const PdecFlag *flag, const char *text, void *fields, PdecArena *arena) {
    void *field = (char *)fields + flag->offset;
    const double number = read_number(text);
    switch (flag->kind) {
    case PDEC_FLAG_SWITCH:
        *(bool *)field = !strcmp(text, "true");
        return *(bool *)field || !strcmp(text, "false") ? nullptr : "`true` or `false`";
    case PDEC_FLAG_TEXT:
        *(const char **)field = text;
        return *text ? nullptr : flag->value;
    case PDEC_FLAG_TEXTS:
        PDEC_PUSH(arena, ((PdecWords *)field)->items, ((PdecWords *)field)->count, text);
        return strchr(flag->value, '=') && !strchr(text, '=') ? flag->value : nullptr;
    case PDEC_FLAG_COUNT:
        if (!(number >= flag->least && number <= flag->most && number == floor(number)))
            return pdec_arena_format(arena, "a whole number from %.0f to %.15g", flag->least, flag->most);
        *(size_t *)field = (size_t)number;
        return nullptr;
    case PDEC_FLAG_NUMBER:
        if (!((flag->takes_least ? number >= flag->least : number > flag->least) && number <= flag->most))
            return pdec_arena_format(arena,
                                     flag->takes_least ? "a number from %g to %g" : "a number above %g, up to %g",
                                     flag->least, flag->most);
        *(double *)field = number;
        return nullptr;
    case PDEC_FLAG_CHOICE:
        break;
    }
    return set_choice(flag, text, field, arena);
}

static void print_flag(const PdecFlag *flag) {
    int width = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name) : printf("  --%s", flag->name);
    if (flag->kind != PDEC_FLAG_SWITCH)
        width += printf(" %s", flag->value);
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
}

static void print_help(const PdecCommandLine *line) {
    printf("%s\n\nusage: %s %s%s[options]\n", line->about, line->command, line->operands, *line->operands ? " " : "");
    for (size_t g = 0; g < line->group_count; g++) {
        const PdecFlagGroup *group = &line->groups[g];
        if (group->title || g == 0)
            printf("\n%s:\n", group->title ? group->title : "options");
        for (size_t f = 0; f < group->count; f++)
            print_flag(&group->flags[f]);
    }
}

typedef struct {
    const PdecFlagGroup *group;
    const PdecFlag *flag;
} Match;

static Match find_flag(const PdecCommandLine *line, const char *word) {
    const size_t length = strcspn(word, "=");
    for (size_t g = 0; g < line->group_count; g++)
        for (size_t f = 0; f < line->groups[g].count; f++) {
            const PdecFlag *flag = &line->groups[g].flags[f];
            const bool is_long = length == strlen(flag->name) + 2 && !strncmp(word, "--", 2) &&
                                 !strncmp(word + 2, flag->name, length - 2);
            if (is_long || (flag->letter && word[0] == '-' && word[1] == flag->letter && !word[2]))
                return (Match){&line->groups[g], flag};
        }
    return (Match){};
}

/* Consumes the flag at `*at`, and its value. */
static PdecExit take_flag(Match match, int argc, char **argv, int *at, PdecArena *arena) {
    const PdecFlag *flag = match.flag;
    const char *equals = strchr(argv[*at], '='), *next = *at + 1 < argc ? argv[*at + 1] : "--";
    const char *text = equals ? equals + 1 : "true";
    const bool is_truth = !strcmp(next, "true") || !strcmp(next, "false");
    if (!equals && (flag->kind != PDEC_FLAG_SWITCH || is_truth)) {
        if (!strncmp(next, "--", 2))
            return pdec_usage_error(pdec_arena_format(arena, "write --%s %s", flag->name, flag->value),
                                    "--%s needs a value", flag->name);
        text = argv[++*at];
    }
    const char *expected = pdec_flag_set(flag, text, match.group->fields, arena);
    if (expected)
        return pdec_usage_error(nullptr, "--%s takes %s, not `%s`", flag->name, expected, text);
    if (match.group->given)
        match.group->given[flag - match.group->flags] = true;
    return PDEC_PROCEED;
}

static PdecExit answer_unknown(const PdecCommandLine *line, const char *word, PdecArena *arena) {
    if (!strcmp(word, "--version"))
        puts("pdec " PDEC_VERSION);
    else if (!strcmp(word, "--help") || !strcmp(word, "-h"))
        print_help(line);
    else
        return pdec_usage_error(pdec_arena_format(arena, "`%s --help` lists the options", line->command),
                                "unknown option `%s`", word);
    return PDEC_EXIT_SUCCESS;
}

PdecExit pdec_flags_parse(const PdecCommandLine *line, int argc, char **argv, PdecArena *arena, PdecWords *operands) {
    *operands = (PdecWords){};
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        const Match match = flags_ended ? (Match){} : find_flag(line, word);
        PdecExit status = PDEC_PROCEED;
        if (match.flag)
            status = take_flag(match, argc, argv, &at, arena);
        else if (flags_ended || (strncmp(word, "--", 2) != 0 && strcmp(word, "-h") != 0))
            PDEC_PUSH(arena, operands->items, operands->count, word);
        else if (!strcmp(word, "--"))
            flags_ended = true;
        else
            status = answer_unknown(line, word, arena);
        if (status != PDEC_PROCEED)
            return status;
    }
    const char *usage =
        pdec_arena_format(arena, "usage: %s %s%s[options]", line->command, line->operands, *line->operands ? " " : "");
    if (operands->count < line->least_operands)
        return pdec_usage_error(usage, "`%s` needs %s", line->command, line->operands);
    if (operands->count > line->most_operands)
        return pdec_usage_error(usage, "unexpected `%s`", operands->items[line->most_operands]);
    return PDEC_PROCEED;
}
