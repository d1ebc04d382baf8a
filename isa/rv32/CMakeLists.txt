xsim_library(isa_rv32 isa)
