# Two kinds of test. Catch2 unit tests (*_test.cpp) are registered by their folder's CMakeLists.txt.
# Black-box tests (*_test.sh) hold their guest source inline, run the built tools, and are found by name.
find_package(Catch2 REQUIRED)
include(Catch)
add_compile_options(-O0)

# Debian 12 has Catch2 2, and Debian 13 has Catch2 3. The tests are written for the first.
if(Catch2_VERSION VERSION_LESS 3)
  add_library(test_main STATIC support/catch_main.cpp)
  target_link_libraries(test_main PUBLIC Catch2::Catch2)
  target_compile_definitions(test_main PUBLIC CATCH_CONFIG_FAST_COMPILE)
else()
  add_library(test_main INTERFACE)
  target_link_libraries(test_main INTERFACE Catch2::Catch2WithMain)
  target_include_directories(test_main INTERFACE support/catch2_v3)
endif()
add_custom_target(unit_tests)

# Makes the current folder's *_test.cpp files the test `name`, linked to the remaining arguments. With
# CASE_BY_CASE, each of its cases is a test of its own, so that ctest can run them side by side.
function(xsim_unit_test name)
  cmake_parse_arguments(test CASE_BY_CASE "" "" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name} PRIVATE test_main ${test_UNPARSED_ARGUMENTS})
  add_dependencies(unit_tests ${name})
  if(test_CASE_BY_CASE)
    catch_discover_tests(${name} TEST_PREFIX ${name}/ PROPERTIES LABELS unit)
  else()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit)
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

file(GLOB_RECURSE scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.sh)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "_test\\.sh$" "" name ${script})
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT XSIM_BUILD=${PROJECT_BINARY_DIR})
endforeach()
