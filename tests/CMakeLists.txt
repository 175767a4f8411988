find_library(CUNIT_LIBRARY cunit)
require(CUNIT_LIBRARY "CUnit (for the tests; -DPDEC_TESTS=OFF leaves them out)" libcunit1-dev)

# Each unit/test_*.c is a program of its own; the other files there are shared among them.
file(GLOB support_sources CONFIGURE_DEPENDS unit/*.c)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/test_*.c)
list(FILTER support_sources EXCLUDE REGEX "/test_[^/]*$")
add_library(pdec_test_support STATIC ${support_sources})
target_link_libraries(pdec_test_support PUBLIC pdec_compiler ${CUNIT_LIBRARY})
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} pdec_test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# pdec only carries the text of this file. Where MPI is installed it is compiled too, for the warnings and the linter.
find_path(MPI_INCLUDE mpi.h PATH_SUFFIXES mpi)
if(MPI_INCLUDE)
  add_library(pdec_mpi OBJECT ../runtime/ranks/mpi.c)
  target_include_directories(pdec_mpi PRIVATE ../runtime)
  target_include_directories(pdec_mpi SYSTEM PRIVATE ${MPI_INCLUDE})
endif()

# Each programs/test_*.py drives the built command. The system's Python comes first, since it sees Debian's packages.
find_program(PDEC_PYTHON python3 HINTS /usr/bin DOC "The Python that runs the tests")
require(PDEC_PYTHON "Python 3.11 or newer (for the tests; -DPDEC_TESTS=OFF leaves them out)" python3)
file(GLOB program_tests CONFIGURE_DEPENDS programs/test_*.py)
foreach(script ${program_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME programs/${name} COMMAND ${PDEC_PYTHON} -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/programs)
  set_property(TEST programs/${name} PROPERTY ENVIRONMENT PDEC=${PROJECT_BINARY_DIR}/pdec)
endforeach()

# Tests run side by side, where threads that spin while they wait would starve each other.
get_directory_property(all_tests TESTS)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)
set_property(TEST ${all_tests} PROPERTY TIMEOUT 600)
# A rank that waits yields its core, and a busy neighbour would keep that for a whole time slice.
set_property(TEST programs/test_mpi PROPERTY PROCESSORS 4)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(benchmark_${name} ${source})
  set_target_properties(benchmark_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY bench)
  target_include_directories(benchmark_${name} PRIVATE unit)
  target_link_libraries(benchmark_${name} pdec_test_support)
endforeach()

# Without libFuzzer the targets are only compiled, which keeps them in step with the code and lets them be linted.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "^(fuzz_)?(.+)" "fuzz_\\2" name ${name})
  if(PDEC_FUZZ)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY fuzz)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} pdec_compiler)
endforeach()
