# xmark finds its parts and the labs in ../share/xsim, in the build tree as in an installed one.
configure_file(marking/xmark.sh ${PROJECT_BINARY_DIR}/bin/xmark @ONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/xsim)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/xsim/labs SYMBOLIC)

install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/xmark DESTINATION bin)
install(DIRECTORY ./ DESTINATION share/xsim/labs PATTERN CMakeLists.txt EXCLUDE PATTERN xmark.sh EXCLUDE)
