xsim_library(isa_xcore isa)
