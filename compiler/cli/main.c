#include "base/memory.h"
#include "cli/commands.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *name, *summary;
    PdecExit (*run)(int argc, char **argv, PdecArena *arena);
} Command;

#define LIST_COMMAND(name, summary) {#name, summary, command_##name},
static const Command commands[] = {COMMANDS(LIST_COMMAND)};

static void print_help(FILE *stream) {
    fputs("Solves differential equations, stated in a .pde file, with neural networks.\n\n"
          "usage: pdec COMMAND [options]\n\n",
          stream);
    for (size_t c = 0; c < PDEC_LENGTH(commands); c++)
        fprintf(stream, "  %-8s %s\n", commands[c].name, commands[c].summary);
    fputs("\n`pdec COMMAND --help` lists a command's options, and `pdec --version` prints the version.\n", stream);
}

static const Command *find_command(const char *name) {
    for (size_t c = 0; c < PDEC_LENGTH(commands); c++)
        if (!strcmp(commands[c].name, name))
            return &commands[c];
    return nullptr;
}

static PdecExit dispatch(int argc, char **argv, PdecArena *arena) {
    if (argc < 2) {
        print_help(stderr);
        return PDEC_EXIT_USAGE;
    }
    const char *word = argv[1];
    const Command *command = find_command(word);
    if (command)
        return command->run(argc - 1, argv + 1, arena);
    if (!strcmp(word, "help") && argc == 3 && (command = find_command(argv[2])))
        return command->run(2, (char *[]){argv[2], "--help"}, arena);
    if (!strcmp(word, "--version"))
        puts("pdec " PDEC_VERSION);
    else if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"))
        print_help(stdout);
    else
        return pdec_usage_error(strstr(word, ".pde") ? pdec_arena_format(arena, "did you mean `pdec run %s`?", word)
                                                     : "`pdec --help` lists the commands",
                                "unknown command `%s`", word);
    return PDEC_EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    PdecArena *arena = pdec_arena_create();
    PdecExit status = dispatch(argc, argv, arena);
    pdec_arena_destroy(arena);
    if (status == PDEC_EXIT_SUCCESS && (fflush(stdout) || ferror(stdout))) {
        fprintf(stderr, "error: cannot write the output: %s\n", strerror(errno));
        status = PDEC_EXIT_ERROR;
    }
    return status;
}
