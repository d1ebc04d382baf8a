# Read by find_package(xsim). The libraries are static, so whoever links them needs what they were built with.
include(CMakeFindDependencyMacro)
foreach(package IN ITEMS fmt ZLIB pugixml asmjit PkgConfig)
  find_dependency(${package})
endforeach()
pkg_check_modules(elfutils REQUIRED QUIET IMPORTED_TARGET libelf libdw)
pkg_check_modules(systemc REQUIRED QUIET IMPORTED_TARGET systemc)
include(${CMAKE_CURRENT_LIST_DIR}/xsim-targets.cmake)
