xsim_clang_plugin(xcc_plugin ../../isa/xcore/inline_assembly.cpp ../../isa/xcore/table.cpp ../xc/syntax/pragma_names.cpp)
