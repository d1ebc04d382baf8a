// The call path. Locals and arguments are C arrays, so a call allocates nothing. The arguments are borrowed
// from the caller's frame, which outlives the call, so no count changes for them either.
#include "vm.h"

tc_value vm_run(tc_thread* thread, tc_function* self, const tc_value* arguments) {
  const vm_function* function = (const vm_function*)self;
  const unsigned count = function->code->locals;
  tc_value locals[count + 1];  // an array may not be empty
  for (unsigned i = 0; i < count; i++) locals[i] = NULL;
  const tc_value result = vm_execute(thread, function, arguments, locals);
  for (unsigned i = 0; i < count; i++) tc_release(locals[i]);
  return result;
}

tc_value vm_call(tc_thread* thread, tc_function* callee, const vm_frame* frame, const uint8_t* operands) {
  tc_value arguments[VM_MAX_OPERANDS - 1];
  for (unsigned i = 0; i < callee->arity; i++) arguments[i] = vm_read(frame, operands[i]);
  return tc_call(thread, callee, arguments);
}
