pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

xsim_library(sim_debug sim_run)
target_link_libraries(sim_debug PRIVATE isa_rv32 PkgConfig::elfutils PkgConfig::libedit)
