// Handing the processor to a task and back. Each side saves the registers that a callee must keep, in a frame
// of eight words on its own stack, and returns through the frame that the other side left.
#include <xsim/stack.h>

// The preprocessor's counter goes up by one for each field, so a field's place is its count less its record's.
#define LOCAL(name) .L_##name
#define XC_RECORD(name) .set LOCAL(name), __COUNTER__ + 1
#define XC_FIELD(record, type, field) .set LOCAL(record##_##field), __COUNTER__
#define XC_END(record)
#define XC_CONSTANT(name, value) .set LOCAL(name), value
#include "isa/format/xc_records.def"
#define TASK(field) LOCAL(task_##field) - .L_Task

#ifdef __XS1B__
.macro both single, pair, low, high, index
  \single \low, sp[2 * \index]
  \single \high, sp[2 * \index + 1]
.endm
#define ENTER entsp
#else
.macro both single, pair, low, high, index
  \pair \high, \low, sp[\index]
.endm
#define ENTER ENTSP_lu6
#endif

// The mapper cannot follow a change of stack, so it is told what each needs.
.macro begin name, words
  .globl \name, \name\().nstackwords, \name\().maxthreads, \name\().maxtimers, \name\().maxchanends
  .set \name\().nstackwords, \words
  .set \name\().maxthreads, 1
  .set \name\().maxtimers, 0
  .set \name\().maxchanends, 0
  .cc_top \name\().function, \name
  .align 4
  .type \name, @function
\name:
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
  .cc_bottom \name\().function
.endm

.macro describe_frame
  .cfi_def_cfa_offset 32
  .cfi_offset 15, 0
.endm

.macro save_registers
  ENTER 8
  describe_frame
  stw r4, sp[1]
  both stw, std, r5, r6, 1
  both stw, std, r7, r8, 2
  both stw, std, r9, r10, 3
.endm

.macro save field
  save_registers
  ldaw r11, sp[0]
  stw r11, r0[.L_task_\field - .L_Task]
.endm

// Returns through the frame that r11 points at.
.macro restore
  set sp, r11
  ldw r4, sp[1]
  both ldw, ldd, r5, r6, 1
  both ldw, ldd, r7, r8, 2
  both ldw, ldd, r9, r10, 3
  retsp 8
.endm

// The same for the frame in that field of the task in r0, with the value in r1.
.macro give field
  ldw r11, r0[.L_task_\field - .L_Task]
  mov r0, r1
  restore
.endm

  .text

begin __xc_resume, 8
  save resumer_sp
  ldc r2, .L_state_running
  stw r2, r0[TASK(state)]
  ldw r2, r0[TASK(stack)]
  ldaw r3, sp[8]
  ldw r11, sp[8]
  XSIM_STACK_LINK(r2, r3, r11)
  give sp
end __xc_resume

begin __xc_yield, 8
  save sp
  give resumer_sp
end __xc_yield

// The same, from the select of a task.
begin __xc_idle, 8
  save sp
  ldc r2, .L_state_idle
  stw r2, r0[TASK(state)]
  give resumer_sp
end __xc_idle

// A case may have only a few slots to answer its event, so all that can be is done before the wait. xsim's
// reports look for the group in r1.
begin __xc_wait, 8
  save_registers
  bt r3, .Llook
  ldc r3, .L_state_running
  waiteu
.Llook:
  setsr 0x1
  clrsr 0x1
  mkmsk r0, 32
  retsp 8
end __xc_wait

// The vector of every event of a group. Each idle task was last resumed from where this frame is, so it will
// come back here without being told.
begin __xc_event, 0
  describe_frame
  get r11, ed
#ifdef __XS1B__
  zext r11, 16  // the top half is the base of RAM
#endif
  bf r2, .Lnot_plain
.Lnext_task:
  ldw r1, r0[TASK(end_number)]
  lss r1, r11, r1
  bf r1, .Lnot_its
  ldw r1, r0[TASK(first_number)]
  sub r1, r11, r1
  stw r3, r0[TASK(state)]
  give sp
.Lnot_its:
  ldw r0, r0[TASK(next)]
  bu .Lnext_task
.Lnot_plain:
  mov r0, r11
  retsp 8
end __xc_event

// A fresh task's first frame returns here, with its record in r4.
begin __xc_begin_task, 0
  .cfi_undefined 15
  ldc r0, TASK(argument)
  ldw r0, r4[r0]
  ldc r1, TASK(entry)
  ldw r1, r4[r1]
  bla r1
  mov r0, r4
  bl __xc_end_task
end __xc_begin_task
