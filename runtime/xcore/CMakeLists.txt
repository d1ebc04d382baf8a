file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
xsim_guest_library(xcore SOURCES ${sources} FLAGS -O2 -Wall -Wextra -Werror)
