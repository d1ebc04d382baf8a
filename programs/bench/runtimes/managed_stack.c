// The virtual machine's call path as it would be with a stack of its own, in place of
// programs/examples/vm/native_stack.c, to measure what the native stack saves.
//
// The stack is a block of the heap. It owns every value on it, as it must if anything is to walk or unwind
// it: so a call checks for room, pushes new references to its arguments, and pops and releases them
// afterwards.
#include <stdlib.h>

#include "vm.h"

enum { STACK_VALUES = 1024 };

static tc_value *top, *end;

__attribute__((constructor)) static void allocate_stack(void) {
  top = malloc(STACK_VALUES * sizeof(tc_value));
  end = top ? top + STACK_VALUES : NULL;
}

static inline tc_value* push(unsigned count) {
  if ((unsigned)(end - top) < count) return NULL;
  top += count;
  return top - count;
}

static inline void pop_to(tc_value* base) {
  while (top != base) tc_release(*--top);
}

tc_value vm_run(tc_thread* thread, tc_function* self, const tc_value* arguments) {
  const vm_function* function = (const vm_function*)self;
  const unsigned count = function->code->locals;
  tc_value* locals = push(count);
  if (!locals) return tc_abort(thread, "the managed stack is full");
  for (unsigned i = 0; i < count; i++) locals[i] = NULL;
  const tc_value result = vm_execute(thread, function, arguments, locals);
  pop_to(locals);
  return result;
}

tc_value vm_call(tc_thread* thread, tc_function* callee, const vm_frame* frame, const uint8_t* operands) {
  tc_value* arguments = push(callee->arity);
  if (!arguments) return tc_abort(thread, "the managed stack is full");
  for (unsigned i = 0; i < callee->arity; i++) arguments[i] = tc_retain(vm_read(frame, operands[i]));
  const tc_value result = tc_call(thread, callee, arguments);
  pop_to(arguments);
  return result;
}
