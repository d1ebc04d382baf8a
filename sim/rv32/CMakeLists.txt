xsim_library(sim_rv32 sim_core isa_rv32)
