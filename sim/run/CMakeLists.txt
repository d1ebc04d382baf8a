xsim_library(sim_run sim_host sim_observe sim_system)
