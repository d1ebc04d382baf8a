# xcc has clang load this. It links to nothing, since clang has already loaded LLVM.
find_path(LLVM_HEADERS llvm/Passes/PassPlugin.h PATHS /usr/lib/llvm-14/include NO_DEFAULT_PATH REQUIRED)
add_library(xcc_corrections MODULE corrections.cpp)
target_include_directories(xcc_corrections SYSTEM PRIVATE ${LLVM_HEADERS})
target_compile_definitions(xcc_corrections PRIVATE NDEBUG)
target_compile_options(xcc_corrections PRIVATE -O0 -fno-sanitize=all)
target_link_options(xcc_corrections PRIVATE -fno-sanitize=all)
set_target_properties(xcc_corrections PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/xsim)
install(TARGETS xcc_corrections DESTINATION lib/xsim)
