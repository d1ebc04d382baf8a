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
#define GROUP(field) LOCAL(group_##field) - .L_Group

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

// Takes the registers from the frame that `frame` points at.
.macro restore frame
  set sp, \frame
  ldw r4, sp[1]
  both ldw, ldd, r5, r6, 1
  both ldw, ldd, r7, r8, 2
  both ldw, ldd, r9, r10, 3
.endm

// Returns through the frame in that field of the task in r0, with the value in r1.
.macro give field
  ldw r11, r0[.L_task_\field - .L_Task]
  mov r0, r1
  restore r11
  retsp 8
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

// The same, once it has enabled its events, which end at the number in r1. While the group has a leader it
// goes on round the ring instead, and at the end it waits.
//
// A case may have only a few slots to answer its event. The leader is the likeliest to get the next one too, so
// the wait is on its stack, with all but the return done.
begin __xc_enabled, 8
  save sp
  ldc r2, .L_state_idle
  stw r2, r0[TASK(state)]
  stw r1, r0[TASK(end_number)]
  ldw r2, r0[TASK(root)]
  ldw r3, r2[GROUP(leader)]
  bf r3, .Lno_leader
  ldw r11, r0[TASK(next_listener)]
  eq r0, r11, r0
  bt r0, .Lon_leaders_stack
  eq r0, r11, r3
  bf r0, .Lnext_listener
  ldw r1, r3[TASK(end_number)]
  ldw r11, r3[TASK(sp)]
  restore r11
.Lon_leaders_stack:
  ldc r0, .L_state_running
  stw r0, r3[TASK(state)]
  mov r0, r1
  mov r1, r2
  waiteu
.Lnext_listener:
  stw r1, r11[TASK(first_number)]
  ldc r0, -.L_request_enable
  neg r0, r0
  ldw r11, r11[TASK(sp)]
  restore r11
  retsp 8
.Lno_leader:
  give resumer_sp
end __xc_enabled

// xsim's reports look for the group in r1, here and at the wait above.
begin __xc_wait, 8
  save_registers
  mov r3, r0
  ldc r0, 0
  bt r2, .Llook
  waiteu
.Llook:
  setsr 0x1
  clrsr 0x1
  mkmsk r0, 32
  retsp 8
end __xc_wait

// The vector of every event of a group. The numbers below r0 are the leader's, which is in r3. The others go up
// round the ring from the task after that.
begin __xc_event, 0
  describe_frame
  get r11, ed
#ifdef __XS1B__
  zext r11, 16  // the top half is the base of RAM
#endif
  lss r0, r11, r0
  bf r0, .Lnot_the_leaders
.Lreturn_number:
  mov r0, r11
  retsp 8
.Lnot_the_leaders:
  ldw r0, r1[GROUP(is_plain)]
  bf r0, .Lreturn_number
  ldc r0, .L_state_idle
  stw r0, r3[TASK(state)]
.Lnext_task:
  ldw r3, r3[TASK(next_listener)]
  ldw r0, r3[TASK(end_number)]
  lss r0, r11, r0
  bf r0, .Lnext_task
  stw r3, r1[GROUP(leader)]
  ldc r0, .L_state_running
  stw r0, r3[TASK(state)]
  ldw r0, r3[TASK(first_number)]
  sub r0, r11, r0
  ldw r11, r3[TASK(sp)]
  restore r11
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
