// Where C and assembly find the same things, in words. runtime.h checks these against its structures.
#ifndef LAZY_LAYOUT_H
#define LAZY_LAYOUT_H

// The part of a frame that a fork reserves. Word 0 is the callee's, as always.
#define LAZY_FORK_SECOND 1   // the second child's argument, and later its result
#define LAZY_FORK_FIRST 2    // the first child's result
#define LAZY_FORK_COUNTER 3  // the join counter
#define LAZY_FORK_WORDS 4

#define LAZY_SEED_FRAME 0
#define LAZY_SEED_RESUME 1
#define LAZY_SEED_BYTES 8

#define LAZY_WORKER_FLOOR 0
#define LAZY_WORKER_TOP 1
#define LAZY_WORKER_HEAD 2
#define LAZY_WORKER_COUNTING_FLOOR 3
#define LAZY_WORKER_COUNTDOWN 4
#define LAZY_WORKER_SYSTEM_SP 5

#define LAZY_SYSTEM_STACK_WORDS 96

#define LAZY_STUB_ROUTINE 0
#define LAZY_STUB_RESUME 1
#define LAZY_STUB_SP 2
#define LAZY_STUB_PARENT 3
#define LAZY_STUB_BOTTOM 4

#endif
