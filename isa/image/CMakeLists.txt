pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libelf libdw)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)

xsim_library(isa_image isa isa_xcore)
target_link_libraries(isa_image PRIVATE PkgConfig::elfutils ZLIB::ZLIB pugixml::pugixml)
