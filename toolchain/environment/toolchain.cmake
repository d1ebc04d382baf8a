# Builds a plain CMake project with xcc:
#
#     cmake -B build --toolchain "$XSIM_TOOLCHAIN" -DXSIM_TARGET=XK-EVK-XU316
#
# XSIM_TARGET is the name of a board or the path of an XN file; by default it is one XS1-L tile. A .xc file
# counts as C. ctest runs an executable with xsim.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR xcore)

get_filename_component(xsim_bin "${CMAKE_CURRENT_LIST_DIR}/../../../bin" ABSOLUTE)
set(CMAKE_AR "${xsim_bin}/xmosar" CACHE FILEPATH "The archiver")
set(CMAKE_STRIP "" CACHE FILEPATH "None, since the host's cannot read an XE file")
set(CMAKE_CROSSCOMPILING_EMULATOR "${xsim_bin}/xsim" --args)
set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_DIR}/languages.cmake")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES XSIM_TARGET)

foreach(language C CXX ASM)
  set(CMAKE_${language}_COMPILER "${xsim_bin}/xcc")
  set(CMAKE_EXECUTABLE_SUFFIX_${language} .xe)
endforeach()

# A relative path starts where cmake was run if it came from -D, and otherwise at the top of the project.
if(XSIM_TARGET MATCHES "\\.[xX][nN]$")
  if("$CACHE{XSIM_TARGET}" STREQUAL XSIM_TARGET)
    set(XSIM_TARGET "" CACHE FILEPATH "The board")
  endif()
  get_filename_component(XSIM_TARGET "${XSIM_TARGET}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
endif()

# It is not in CMAKE_C_FLAGS, which a project may replace, and which keeps its first value when the board changes.
if(XSIM_TARGET)
  add_compile_options("-target=${XSIM_TARGET}")
  add_link_options("-target=${XSIM_TARGET}")
endif()

# An executable's own XC is compiled for the `static const` arguments of its calls. A library may be handed out, so its
# objects keep no source unless the project asks.
add_compile_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-fkeep-source>")
