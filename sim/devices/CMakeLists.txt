xsim_library(sim_devices sim_run)
