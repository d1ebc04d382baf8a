# Only xmigrate links LLVM. It is a program of its own so that xcc starts fast for every other board.
find_program(LLVM_CONFIG llvm-config-14 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --includedir --libfiles OUTPUT_VARIABLE llvm
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvm ${llvm})
list(POP_FRONT llvm llvm_headers)

xsim_library(toolchain_migration toolchain_assembler isa_image isa_rv32)
target_include_directories(toolchain_migration SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(toolchain_migration PRIVATE ${llvm})
# LLVM's own code generators take nearly all of its time, and its headers are slow to optimise.
target_compile_options(toolchain_migration PRIVATE -O1)

add_executable(xmigrate main.cpp)
target_link_libraries(xmigrate PRIVATE toolchain_migration)
install(TARGETS xmigrate)
