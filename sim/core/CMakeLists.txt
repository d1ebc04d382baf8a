xsim_library(sim_core sim_resources isa_xcore)
