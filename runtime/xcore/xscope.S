// The functions of <xscope.h>. xsim reads a probe's arguments as it is entered, so each needs only an address
// of its own.
#include <xsim/function.h>

    .text
    .irp name, register, char, short, int, longlong, float, double, bytes, start, stop, connect_data_from_host
    function xscope_\name, 0
    retsp 0
    end xscope_\name
    .endr

// A program may have its own, to register its probes before `main`.
    .weak xscope_user_init
    .type xscope_user_init, @function
    .align 4
xscope_user_init:
    retsp 0
    .size xscope_user_init, . - xscope_user_init

    .pushsection .ctors, "a", @progbits
    .align 4
    .word xscope_user_init
    .popsection

    function xscope_data_from_host, 0
    chkct res[r0], 1            // which never comes
    retsp 0
    end xscope_data_from_host
