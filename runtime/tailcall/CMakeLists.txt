xsim_guest_headers(tailcall.h)
xsim_guest_library(tailcall SOURCES tailcall.c FLAGS -O2)
