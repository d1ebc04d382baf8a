xsim_library(toolchain_xc isa isa_xcore)
