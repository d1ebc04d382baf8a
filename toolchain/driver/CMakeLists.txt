xsim_library(toolchain_driver toolchain_xc toolchain_mapper toolchain_assembler isa_image)

add_executable(xcc main.cpp)
target_link_libraries(xcc PRIVATE toolchain_driver)
install(TARGETS xcc)
