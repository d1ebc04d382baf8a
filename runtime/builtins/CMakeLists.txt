file(GLOB sources CONFIGURE_DEPENDS *.c)
xsim_guest_library(builtins SOURCES ${sources} FLAGS -O2 -ffreestanding -Wall -Wextra -Werror)
