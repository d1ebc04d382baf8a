// The interpreter: one function's instructions, in a frame that the call path has made.
#include "vm.h"

static tc_value operand(const vm_frame* frame, const vm_instruction* instruction, unsigned n) {
  return vm_read(frame, instruction->operands[n]);
}

static tc_value arithmetic(tc_thread* thread, vm_op op, tc_value a, tc_value b) {
  if (!tc_is_int(a) || !tc_is_int(b)) return tc_abort(thread, "not an integer");
  const int x = tc_to_int(a), y = tc_to_int(b);
  return tc_from_int(op == VM_ADD ? x + y : op == VM_SUBTRACT ? x - y : x < y);
}

static tc_value part_of_pair(tc_thread* thread, vm_op op, tc_value value) {
  const vm_pair* pair = vm_as_pair(value);
  if (!pair) return tc_abort(thread, "not a pair");
  return tc_retain(op == VM_FIRST ? pair->first : pair->rest);
}

// Begins an abort and gives null unless the first operand is a function of the rest.
static tc_function* callee_of(tc_thread* thread, const vm_frame* frame, const vm_instruction* instruction) {
  tc_function* callee = vm_as_function(operand(frame, instruction, 0));
  if (callee && callee->arity == instruction->count - 1u) return callee;
  tc_abort(thread, callee ? "wrong number of arguments" : "not a function");
  return NULL;
}

// Out of line, so that its array is not in the frame of every call.
__attribute__((noinline)) static tc_value close_or_tail_call(tc_thread* thread, const vm_frame* frame,
                                                             const vm_instruction* instruction) {
  tc_value rest[VM_MAX_OPERANDS - 1];
  for (unsigned n = 1; n < instruction->count; n++) rest[n - 1] = operand(frame, instruction, n);
  if (instruction->op == VM_CLOSE) {
    return vm_new_closure(thread, operand(frame, instruction, 0), instruction->count - 1, rest);
  }
  tc_function* callee = callee_of(thread, frame, instruction);
  return callee ? tc_tail_call(thread, callee, rest) : TC_ABORT;
}

// Gives a new reference, or TC_ABORT.
static tc_value evaluate(tc_thread* thread, const vm_frame* frame, const vm_instruction* instruction) {
  const tc_value a = operand(frame, instruction, 0);
  switch (instruction->op) {
    case VM_ADD:
    case VM_SUBTRACT:
    case VM_LESS: return arithmetic(thread, instruction->op, a, operand(frame, instruction, 1));
    case VM_SAME: return tc_from_int(a == operand(frame, instruction, 1));
    case VM_PAIR: return vm_new_pair(thread, a, operand(frame, instruction, 1));
    case VM_FIRST:
    case VM_REST: return part_of_pair(thread, instruction->op, a);
    case VM_CLOSE: return close_or_tail_call(thread, frame, instruction);
    case VM_CALL: {
      tc_function* callee = callee_of(thread, frame, instruction);
      return callee ? vm_call(thread, callee, frame, instruction->operands + 1) : TC_ABORT;
    }
    default: return tc_retain(a);
  }
}

// The locals start as null. Whatever the outcome, the caller releases them.
tc_value vm_execute(tc_thread* thread, const vm_function* function, const tc_value* arguments,
                    tc_value* locals) {
  const vm_frame frame = {{function->statics, arguments, locals}};
  for (const vm_instruction* next = function->code->instructions;;) {
    const vm_instruction* instruction = next++;
    switch (instruction->op) {
      case VM_JUMP_UNLESS:
        if (operand(&frame, instruction, 0) == tc_from_int(0)) {
          next = function->code->instructions + instruction->target;
        }
        break;
      case VM_TAIL_CALL: return close_or_tail_call(thread, &frame, instruction);
      case VM_RETURN: return tc_retain(operand(&frame, instruction, 0));
      case VM_ABORT: return tc_abort(thread, "the program aborted");
      default: {
        const tc_value value = evaluate(thread, &frame, instruction);
        if (value == TC_ABORT) return TC_ABORT;
        tc_release(locals[instruction->target]);
        locals[instruction->target] = value;
      }
    }
  }
}
