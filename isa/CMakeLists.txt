xsim_library(isa fmt::fmt)
target_compile_definitions(isa PUBLIC XSIM_VERSION="${PROJECT_VERSION}")
xsim_subfolders()
