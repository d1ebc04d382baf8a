xsim_library(toolchain_assembler toolchain_object isa_xcore)

add_executable(xas xas_main.cpp)
target_link_libraries(xas PRIVATE toolchain_assembler)
install(TARGETS xas)
