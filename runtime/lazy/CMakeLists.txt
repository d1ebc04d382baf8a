xsim_guest_headers(lazy.h lazy/fork.h lazy/layout.h)
xsim_guest_library(lazy SOURCES fork.c loops.c report.c run.c scheduler.c stacklet.c switch.S FLAGS -O2)
