find_package(asmjit REQUIRED)
xsim_library(sim_engine sim_core sim_rv32)
target_sources(sim_engine PRIVATE x86/arithmetic.cpp x86/backend.cpp x86/instructions.cpp)
target_link_libraries(sim_engine PRIVATE asmjit::asmjit)
