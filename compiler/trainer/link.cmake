# What `pdec build` links a trainer with. The archives are the twins of the shared libraries that pdec itself loads, so
# that both give the same bits.
string(REGEX REPLACE "\\.so$" ".a" openblas_archive ${OPENBLAS_LIBRARY})
string(REGEX REPLACE "\\.so$" ".a" jansson_archive ${JANSSON_LIBRARY})
list(GET OpenMP_C_LIB_NAMES 0 openmp)
set(link_words ${openblas_archive} ${jansson_archive} -l:lib${openmp}.a -lm -pthread -static-libgcc)
# The linker makes hash tables for each of OpenBLAS's thousands of objects, and at their usual size those take 350 MB.
list(APPEND link_words -Wl,--hash-size=127)
if(PDEC_SANITIZE OR PDEC_FUZZ)
  list(APPEND link_words -fsanitize=address,undefined)
else()
  list(APPEND link_words -s)
endif()
list(JOIN link_words "\",\"" link_words)
set_property(SOURCE compiler/trainer/link.c PROPERTY COMPILE_DEFINITIONS
             "LINKER=\"${CMAKE_C_COMPILER}\"" "LINK_WORDS=\"${link_words}\"")

set(runtime_archive ${PROJECT_BINARY_DIR}/libpdec_runtime.a)
set_source_files_properties(compiler/trainer/parts.c PROPERTIES OBJECT_DEPENDS ${runtime_archive}
                            COMPILE_DEFINITIONS "RUNTIME_ARCHIVE=\"${runtime_archive}\"")
