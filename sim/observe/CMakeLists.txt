xsim_library(sim_observe isa_image sim_engine)
