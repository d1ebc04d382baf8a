xsim_unit_test(engine_test CASE_BY_CASE sim_engine sim_system isa_board)
target_sources(engine_test PRIVATE board_program.cpp polling_program.cpp random_program.cpp stream_program.cpp
                                   thread_writer.cpp)
