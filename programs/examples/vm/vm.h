// A small functional virtual machine that counts references, built on <tailcall.h>.
//
// An interpreted function is a tc_function whose run function is the interpreter, so interpreted and compiled
// functions call and tail-call each other without knowing which is which. A frame has three sections: the
// function's statics (constants, and what a closure captured), the caller's arguments, and the locals. The
// frame owns only its locals.
//
// Build the demonstration with `xcc -O2 *.c -o vm.xe`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <tailcall.h>

// An operand is a byte: the section and an index in it.
typedef enum { VM_STATICS, VM_ARGUMENTS, VM_LOCALS, VM_SECTIONS } vm_section;
enum { VM_INDEX_BITS = 6, VM_MAX_OPERANDS = 5 };
#define VM_OPERAND(section, index) ((section) << VM_INDEX_BITS | (index))
#define S(index) VM_OPERAND(VM_STATICS, index)
#define A(index) VM_OPERAND(VM_ARGUMENTS, index)
#define L(index) VM_OPERAND(VM_LOCALS, index)

// With operands a, b, ... The first group sets the local `target`.
typedef enum {
  VM_MOVE,      // a
  VM_ADD,       // a + b
  VM_SUBTRACT,  // a - b
  VM_LESS,      // a < b
  VM_SAME,      // whether a and b are one integer or one object
  VM_PAIR,      // a new pair of a and b
  VM_FIRST,     // of the pair a
  VM_REST,      // of the pair a
  VM_CLOSE,     // the interpreted function a, with b, ... in place of its first statics
  VM_CALL,      // a(b, ...)

  VM_JUMP_UNLESS,  // goes to instruction `target` if a is 0
  VM_TAIL_CALL,    // returns a(b, ...)
  VM_RETURN,       // returns a
  VM_ABORT,
} vm_op;

typedef struct {
  uint8_t op, target, count;
  uint8_t operands[VM_MAX_OPERANDS];
} vm_instruction;

#define VM_DO(op, target, ...)                                           \
  {                                                                      \
    VM_##op, (target), sizeof((uint8_t[]){__VA_ARGS__}), { __VA_ARGS__ } \
  }

// Code is trusted: its indices are in range, it sets a local before reading it, and it does not run off its
// end.
typedef struct {
  uint8_t statics, locals, length;
  const vm_instruction* instructions;
} vm_code;

typedef struct {
  tc_function function;
  const vm_code* code;
  const tc_value* statics;
} vm_function;

// Defines the static function `name` from the arrays name_statics and name_instructions.
#define VM_COUNT(array) (sizeof(array) / sizeof *(array))
#define VM_FUNCTION(name, arity, locals)                                                                 \
  static const vm_code name##_code = {VM_COUNT(name##_statics), (locals), VM_COUNT(name##_instructions), \
                                      name##_instructions};                                              \
  vm_function name = {TC_FUNCTION(#name, arity, vm_run), &name##_code, name##_statics}

// Constants for an array of statics.
#define VM_INT(n) ((tc_value)((unsigned)(n) << 1 | 1))
#define VM_GLOBAL(function) ((tc_value) & (function))

typedef struct {
  tc_object object;
  tc_value first, rest;
} vm_pair;

typedef struct {
  const tc_value* sections[VM_SECTIONS];
} vm_frame;

static inline tc_value vm_read(const vm_frame* frame, uint8_t operand) {
  return frame->sections[operand >> VM_INDEX_BITS][operand & ((1 << VM_INDEX_BITS) - 1)];
}

// objects.c. The constructors borrow their arguments, and abort if the heap is full.
tc_value vm_new_pair(tc_thread* thread, tc_value first, tc_value rest);
tc_value vm_new_closure(tc_thread* thread, tc_value function, unsigned count, const tc_value* captured);
vm_pair* vm_as_pair(tc_value value);  // null if it is something else
tc_function* vm_as_function(tc_value value);

// interpreter.c
tc_value vm_execute(tc_thread* thread, const vm_function* function, const tc_value* arguments,
                    tc_value* locals);

// native_stack.c: the call path, which decides where a frame's locals and a call's arguments are kept.
tc_run vm_run;
tc_value vm_call(tc_thread* thread, tc_function* callee, const vm_frame* frame, const uint8_t* operands);

// disassembler.c
void vm_disassemble(const vm_function* function);
