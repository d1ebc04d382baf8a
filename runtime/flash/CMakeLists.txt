file(GLOB headers CONFIGURE_DEPENDS include/*.h)
xsim_guest_headers(${headers} BASE include)
foreach(name SpecMacros QuadSpecMacros)  # XMOS's names for it
  file(CONFIGURE OUTPUT ${guest_root}/include/${name}.h CONTENT "#include <flash_chips.h>\n")
endforeach()
xsim_guest_library(flash SOURCES chip.c data.c images.c FLAGS -Os -Wall -Wextra -Werror)
