xsim_unit_test(core_test sim_engine)
