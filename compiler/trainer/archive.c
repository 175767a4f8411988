#include "trainer/archive.h"

__asm__(".pushsection .rodata\n"
        ".globl runtime_archive, runtime_archive_size\n"
        "runtime_archive: .incbin \"" RUNTIME_ARCHIVE "\"\n"
        ".Lend: .balign 8\n"
        "runtime_archive_size: .quad .Lend - runtime_archive\n"
        ".popsection");
