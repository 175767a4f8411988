#include "trainer/parts.h"

#define FILE_AT(path) ".incbin \"" path "\"\n"
#define EMBED(name, files)                                                                                             \
    __asm__(".pushsection .rodata\n.globl " #name ", " #name "_size\n" #name ":\n" files "1: .balign 8\n" #name        \
            "_size: .quad 1b - " #name "\n.popsection")

EMBED(runtime_archive, FILE_AT(RUNTIME_ARCHIVE));
EMBED(mpi_source, FILE_AT(RANKS "/transport.h") FILE_AT(RANKS "/mpi.c"));
