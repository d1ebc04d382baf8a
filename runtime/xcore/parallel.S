// A child of a `par` in <xcore/parallel.h> returns here, and waits for its master to join.

    .text
    .cc_top __job_done.function, __job_done
    .globl __job_done
    .type __job_done, @function
    .align 2
__job_done:
    ssync
    .size __job_done, . - __job_done
    .cc_bottom __job_done.function
