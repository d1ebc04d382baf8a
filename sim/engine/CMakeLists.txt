xsim_library(sim_engine sim_core)
