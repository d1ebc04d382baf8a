pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libelf libdw)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)

xsim_library(isa_image isa isa_xcore isa_rv32)
target_link_libraries(isa_image PRIVATE PkgConfig::elfutils ZLIB::ZLIB pugixml::pugixml)

file(GLOB targets CONFIGURE_DEPENDS targets/*.xn)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/xsim/targets)
foreach(target IN LISTS targets)
  configure_file(${target} ${PROJECT_BINARY_DIR}/lib/xsim/targets/ COPYONLY)
endforeach()
install(FILES ${targets} DESTINATION lib/xsim/targets)
