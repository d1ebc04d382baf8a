xsim_library(toolchain_xc isa)
