// Prints an interpreted function: its statics, then its instructions. An operand is s, a or l for its
// section, and the index.
#include <stdio.h>

#include "vm.h"

static const char* const mnemonics[] = {
    [VM_MOVE] = "move",
    [VM_ADD] = "add",
    [VM_SUBTRACT] = "subtract",
    [VM_LESS] = "less",
    [VM_SAME] = "same",
    [VM_PAIR] = "pair",
    [VM_FIRST] = "first",
    [VM_REST] = "rest",
    [VM_CLOSE] = "close",
    [VM_CALL] = "call",
    [VM_JUMP_UNLESS] = "jump_unless",
    [VM_TAIL_CALL] = "tail_call",
    [VM_RETURN] = "return",
    [VM_ABORT] = "abort",
};

static void print_static(unsigned index, tc_value value) {
  const tc_function* function = vm_as_function(value);
  printf("      s%u = ", index);
  if (tc_is_int(value)) {
    printf("%d\n", tc_to_int(value));
  } else if (function) {
    printf("%s (%s)\n", function->name, function->run == vm_run ? "interpreted" : "compiled");
  } else {
    puts("a pair");
  }
}

static void print_instruction(unsigned index, const vm_instruction* instruction) {
  printf("%4u  ", index);
  if (instruction->op < VM_JUMP_UNLESS) printf("l%u = ", instruction->target);
  printf("%s", mnemonics[instruction->op]);
  for (unsigned n = 0; n < instruction->count; n++) {
    const unsigned operand = instruction->operands[n];
    printf("%s%c%u", n ? ", " : " ", "sal"[operand >> VM_INDEX_BITS], operand % (1 << VM_INDEX_BITS));
  }
  if (instruction->op == VM_JUMP_UNLESS) printf(" -> %u", instruction->target);
  putchar('\n');
}

void vm_disassemble(const vm_function* function) {
  const vm_code* code = function->code;
  printf("%s: arguments %u, locals %u\n", function->function.name, function->function.arity, code->locals);
  for (unsigned i = 0; i < code->statics; i++) print_static(i, function->statics[i]);
  for (unsigned i = 0; i < code->length; i++) print_instruction(i, &code->instructions[i]);
}
