# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(data ${CMAKE_INSTALL_DATADIR})

# The installed command keeps the very OpenBLAS that it was built with, whichever one the system prefers: the others
# would start a second pool of threads, and give other bits than a trainer. The path is final from the start, since CMake
# would else reserve room with an empty entry, which the loader takes for the current folder.
cmake_path(GET OPENBLAS_LIBRARY PARENT_PATH openblas_folder)
set_target_properties(pdec PROPERTIES INSTALL_RPATH ${openblas_folder} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS pdec)

install(CODE "set(pdec [[$<TARGET_FILE:pdec>]])
              set(version ${PROJECT_VERSION})
              set(page [[${PROJECT_BINARY_DIR}/pdec.1]])")
install(SCRIPT ${here}/man.cmake)
install(FILES ${PROJECT_BINARY_DIR}/pdec.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples DESTINATION ${data}/pdec USE_SOURCE_PERMISSIONS FILES_MATCHING REGEX "\\.(pde|csv|py|gp)$"
        REGEX "/(__pycache__|[^/]*\\.(run[.0-9]*|results))$" EXCLUDE)

install(FILES ${here}/completion/pdec.bash DESTINATION ${data}/bash-completion/completions RENAME pdec)
install(FILES ${here}/completion/pdec.fish DESTINATION ${data}/fish/vendor_completions.d)
# Debian's zsh searches a folder of its own under /usr.
install(CODE "set(zsh site-functions)
              if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
                set(zsh vendor-completions)
              endif()")
install(FILES ${here}/completion/pdec.zsh DESTINATION ${data}/zsh/\${zsh} RENAME _pdec)
install(DIRECTORY ${here}/vim/ DESTINATION ${data}/vim/vimfiles)
install(DIRECTORY ${here}/vscode DESTINATION ${data}/pdec)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pdec maintainers")
set(CPACK_PACKAGE_DESCRIPTION "pdec turns a differential equation, with its conditions and data, into
vector code that trains a neural network to solve it. It trains at once,
or writes a standalone trainer that needs glibc alone.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# `pdec build` links with gcc and the archives in the -dev packages, which bring their shared libraries along.
# dpkg-shlibdeps would add libopenblas0, which stands for any variant and is absent where only this one was installed.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
string(REGEX MATCH "^[0-9]+" llvm ${llvm_version})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libc6 (>= ${glibc}), libllvm${llvm}, libedit2, gcc, libc6-dev, libopenblas-openmp-dev, libjansson-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
include(CPack)
