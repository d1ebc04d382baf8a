xsim_unit_test(engine_test sim_engine isa_image)
target_sources(engine_test PRIVATE random_program.cpp stream_program.cpp)
