# The libraries for a board with an RV32 core, in lib/xsim/lib/rv32. xcc searches them before the others. Each
# object holds one source file's code for both cores, so that the two share its variables.
xsim_guest_headers(migrate.h)
file(MAKE_DIRECTORY ${guest_root}/lib/rv32)

# Compiles the sources to objects that hold LLVM's IR, in a folder of their own, and appends those to `variable`.
function(compile_to_ir variable folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FLAGS;DEPENDS")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(MAKE_DIRECTORY ${folder})
  if(CMAKE_CXX_COMPILER_LAUNCHER)
    string(JOIN , launcher ${CMAKE_CXX_COMPILER_LAUNCHER})
    list(APPEND arg_FLAGS -wrapper ${launcher})
  endif()
  list(LENGTH arg_SOURCES count)
  math(EXPR last "${count} - 1")
  foreach(first RANGE 0 ${last} 40)
    list(SUBLIST arg_SOURCES ${first} 40 batch)
    list(TRANSFORM batch REPLACE "^.*/([^/]*)\\.c$" "${folder}/\\1.o" OUTPUT_VARIABLE outputs)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND xcc -c -target=XS1-RV32 -gline-tables-only ${arg_FLAGS} ${batch}
      DEPENDS ${batch} ${arg_DEPENDS} ${PROJECT_SOURCE_DIR}/toolchain/driver/clang.cpp
      WORKING_DIRECTORY ${folder}
      COMMENT "Compiling guest code for two cores"
      VERBATIM)
    list(APPEND ${variable} ${outputs})
  endforeach()
  set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()

get_property(headers GLOBAL PROPERTY guest_header_files)
file(GLOB private CONFIGURE_DEPENDS *.h ../builtins/*.h)
list(APPEND headers ${private})
set(strict -Wall -Wextra -Werror -Wno-unused-parameter)

foreach(property NEWLIB_FLAGS NEWLIB_STAMP NEWLIB_SOURCES NEWLIB_HOT_SOURCES NEWLIB_FOLDER)
  get_target_property(${property} guest_c ${property})
endforeach()
compile_to_ir(both newlib SOURCES ${NEWLIB_SOURCES} FLAGS -Os ${NEWLIB_FLAGS} -I${NEWLIB_FOLDER}/libm/common
              DEPENDS ${NEWLIB_STAMP})
compile_to_ir(both newlib SOURCES ${NEWLIB_HOT_SOURCES} FLAGS -O2 ${NEWLIB_FLAGS} DEPENDS ${NEWLIB_STAMP})

file(GLOB glue CONFIGURE_DEPENDS ../libc/*.c ../start/*.c)
compile_to_ir(both glue SOURCES ${glue} FLAGS -Os -fno-builtin ${strict} DEPENDS ${headers})

file(GLOB own CONFIGURE_DEPENDS *.c)
compile_to_ir(both own SOURCES ${own} FLAGS -O2 ${strict} DEPENDS ${headers})

# The arithmetic helpers have no variables, and XS1 keeps its own, which use its long division.
file(GLOB builtins CONFIGURE_DEPENDS ../builtins/*.c)
compile_to_ir(rv32_only builtins SOURCES ${builtins} FLAGS -O2 -ffreestanding -U__xcore__ DEPENDS ${headers})

set(archive ${guest_root}/lib/rv32/libboth.a)
add_custom_command(
  OUTPUT ${archive}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${archive} objects
  COMMAND ${CMAKE_COMMAND} -E make_directory objects
  COMMAND xmigrate library -o objects ${both} ${CMAKE_CURRENT_SOURCE_DIR}/cores_rv32.s --rv32-only ${rv32_only}
  COMMAND xcc -c ${CMAKE_CURRENT_SOURCE_DIR}/cores_xs1.S -o objects/cores_xs1.o
  COMMAND sh -c "${LLVM_AR} rcsD \"$0\" objects/*.o" ${archive}
  DEPENDS ${both} ${rv32_only} cores_rv32.s cores_xs1.S xmigrate
  COMMENT "Generating the guest library for two cores"
  VERBATIM)
add_custom_target(guest_migrate ALL DEPENDS ${archive})
add_dependencies(guest_migrate guest_headers)
