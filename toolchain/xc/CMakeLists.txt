xsim_library(toolchain_xc isa isa_xcore isa_format)
file(GLOB stages CONFIGURE_DEPENDS */*.cpp)
target_sources(toolchain_xc PRIVATE ${stages})
