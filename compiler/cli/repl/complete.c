#include "cli/repl/complete.h"

#include "base/utf8.h"
#include "cli/repl/dispatch.h"
#include "model/check.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    PdecArena *arena;
    const char *word;
    PdecWords choices;
} Offer;

/* `ending` is what follows a word of its kind. */
static void offer_word(Offer *offer, const char *word, const char *ending) {
    if (strncmp(word, offer->word, strlen(offer->word)) != 0)
        return;
    const char *choice = pdec_arena_format(offer->arena, "%s%s", word, ending);
    for (size_t c = 0; c < offer->choices.count; c++)
        if (strcmp(offer->choices.items[c], choice) == 0)
            return;
    PDEC_PUSH(offer->arena, offer->choices.items, offer->choices.count, choice);
}

static void offer_words(Offer *offer, const char *words, const char *ending) {
    for (char *rest = pdec_arena_format(offer->arena, "%s", words); rest;)
        offer_word(offer, strsep(&rest, " "), ending);
}

static void offer_files(Offer *offer, const char *path) {
    const char *slash = strrchr(path, '/');
    offer->word = slash ? slash + 1 : path;
    DIR *folder = opendir(slash ? pdec_arena_format(offer->arena, "%.*s", (int)(offer->word - path), path) : ".");
    if (!folder)
        return;
    for (const struct dirent *entry = nullptr; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            offer_word(offer, entry->d_name, entry->d_type == DT_DIR ? "/" : "");
    closedir(folder);
}

static void offer_names(Offer *offer, const Outline *outline) {
    for (const Part *part = outline->parts; part < outline->parts + outline->count; part++) {
        for (size_t i = 0; i < part->names.count; i++)
            offer_word(offer, part->names.items[i]->text, "");
        if (part->statement->label)
            offer_word(offer, part->statement->label->text, "");
    }
}

static void offer_functions(Offer *offer) {
    for (size_t i = 0; *offer->word && builtin_name(i); i++) {
        const bool is_value = !strcmp(builtin_name(i), "pi") || !strcmp(builtin_name(i), "normal");
        offer_word(offer, builtin_name(i), is_value ? "" : "(");
    }
}

static void offer_for(Offer *offer, const Outline *outline, const char *line) {
    const PromptCommand *command = offer->word > line ? dispatch_find(line) : nullptr;
    for (size_t c = 0; (offer->word == line || (command && !strcmp(command->name, "help"))) && dispatch_command(c); c++)
        offer_word(offer, dispatch_command(c)->name, " ");
    for (size_t k = 0; k < KEYWORD_COUNT && (offer->word == line || (command && !strchr(command->usage, '['))); k++)
        offer_word(offer, keyword_name((Keyword)k), " ");
    if (command && command->words)
        offer_words(offer, command->words, "");
    if (!command && offer->word > line && *offer->word)
        offer_words(offer, "where from with otherwise periodic over boundary domain points weight", " ");
    if (command && (command->action == prompt_train || !strcmp(command->name, "help")) && !strchr(line, '='))
        return;
    offer_names(offer, outline);
    if (offer->word > line || offer->choices.count == 0) /* so that `tr` is `train`, and not also `trace` */
        offer_functions(offer);
}

static int alphabetically(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Where the path that the line ends in starts, or nullptr. */
static const char *find_path(const char *line) {
    const PromptCommand *command = dispatch_find(line);
    size_t quotes = 0;
    for (const char *at = line; *at; at++)
        quotes += *at == '"';
    if (quotes % 2)
        return strrchr(line, '"') + 1;
    if (!command || command->argument != ARGUMENT_PATH || !line[strlen(command->name)])
        return nullptr;
    return line + strlen(command->name) + strspn(line + strlen(command->name), " ");
}

Completion complete(const Outline *outline, const char *line) {
    line += strspn(line, " \t");
    Offer offer = {outline->arena, line + strlen(line), {}};
    while (offer.word > line && dispatch_word(offer.word - 1))
        offer.word--;
    if (offer.word - line > 2 && strncmp(offer.word - 3, " --", 3) == 0)
        offer.word -= 2;
    const char *path = find_path(line);
    if (path)
        offer_files(&offer, path);
    else
        offer_for(&offer, outline, line);
    if (offer.choices.count == 0)
        return (Completion){.addition = ""};
    qsort((void *)offer.choices.items, offer.choices.count, sizeof(const char *), alphabetically);
    const char *first = offer.choices.items[0], *last = offer.choices.items[offer.choices.count - 1];
    const size_t typed = strlen(offer.word);
    size_t shared = typed;
    while (first[shared] && first[shared] == last[shared])
        shared++;
    while (shared > typed && pdec_continues_character(first[shared]))
        shared--;
    return (Completion){offer.choices, pdec_arena_format(offer.arena, "%.*s", (int)(shared - typed), first + typed)};
}
