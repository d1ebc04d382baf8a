// The two addresses that the host knows by name and watches for. They follow the start-up code, whose
// branches would not reach past a large program.

    .section .crt, "ax", @progbits

// int _DoSyscall(int call, ...): the host does the call and leaves its result in r0.
    .globl _DoSyscall
    .type _DoSyscall, @function
    .align 4
_DoSyscall:
    retsp 0
    .size _DoSyscall, . - _DoSyscall

// The host reports the exception that et, ed and spc describe, and ends the run.
    .globl _DoException
    .type _DoException, @function
    .align 2
_DoException:
    bu _DoException
    .size _DoException, . - _DoException
