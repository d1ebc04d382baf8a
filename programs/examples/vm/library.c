// The functions of library.h, as a compiler for the machine would emit them.
#include "library.h"

// fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
static const tc_value fib_statics[] = {VM_INT(1), VM_INT(2), VM_GLOBAL(fib)};
static const vm_instruction fib_instructions[] = {
    VM_DO(LESS, 0, A(0), S(1)),     VM_DO(JUMP_UNLESS, 3, L(0)), VM_DO(RETURN, 0, A(0)),
    VM_DO(SUBTRACT, 0, A(0), S(0)), VM_DO(CALL, 0, S(2), L(0)),  VM_DO(SUBTRACT, 1, A(0), S(1)),
    VM_DO(CALL, 1, S(2), L(1)),     VM_DO(ADD, 0, L(0), L(1)),   VM_DO(RETURN, 0, L(0)),
};
VM_FUNCTION(fib, 1, 2);

// even n = if n then odd (n - 1) else 1
static const tc_value even_statics[] = {VM_INT(1), VM_GLOBAL(odd)};
static const vm_instruction even_instructions[] = {
    VM_DO(JUMP_UNLESS, 3, A(0)),
    VM_DO(SUBTRACT, 0, A(0), S(0)),
    VM_DO(TAIL_CALL, 0, S(1), L(0)),
    VM_DO(RETURN, 0, S(0)),
};
VM_FUNCTION(even, 1, 1);

static tc_value run_odd(tc_thread* thread, tc_function* self, const tc_value* arguments) {
  (void)self;
  if (!tc_is_int(arguments[0])) return tc_abort(thread, "not an integer");
  const int n = tc_to_int(arguments[0]);
  if (n == 0) return tc_from_int(0);
  return tc_tail_call(thread, &even.function, (tc_value[]){tc_from_int(n - 1)});
}
tc_function odd = TC_FUNCTION("odd", 1, run_odd);

// count n list = if n then count (n - 1) (pair n list) else list
static const tc_value count_statics[] = {VM_INT(1), VM_GLOBAL(count)};
static const vm_instruction count_instructions[] = {
    VM_DO(JUMP_UNLESS, 4, A(0)),           VM_DO(SUBTRACT, 0, A(0), S(0)), VM_DO(PAIR, 1, A(0), A(1)),
    VM_DO(TAIL_CALL, 0, S(1), L(0), L(1)), VM_DO(RETURN, 0, A(1)),
};
VM_FUNCTION(count, 2, 2);

// fold f value list = if list then fold f (f value (first list)) (rest list) else value
static tc_value run_fold(tc_thread* thread, tc_function* self, const tc_value* arguments) {
  tc_function* f = vm_as_function(arguments[0]);
  if (!f || f->arity != 2) return tc_abort(thread, "not a function of two arguments");
  const vm_pair* list = vm_as_pair(arguments[2]);
  if (!list) return tc_retain(arguments[1]);

  const tc_value value = tc_call(thread, f, (tc_value[]){arguments[1], list->first});
  if (value == TC_ABORT) return TC_ABORT;
  const tc_value result = tc_tail_call(thread, self, (tc_value[]){arguments[0], value, list->rest});
  tc_release(value);
  return result;
}
tc_function fold = TC_FUNCTION("fold", 3, run_fold);

// \sum x -> sum + x + n, where a closure supplies n
static const tc_value add_one_statics[] = {VM_INT(0)};
static const vm_instruction add_one_instructions[] = {
    VM_DO(ADD, 0, A(0), A(1)),
    VM_DO(ADD, 0, L(0), S(0)),
    VM_DO(RETURN, 0, L(0)),
};
VM_FUNCTION(add_one, 2, 1);

// add_all n list = fold (\sum x -> sum + x + n) 0 list
static const tc_value add_all_statics[] = {VM_INT(0), VM_GLOBAL(add_one), VM_GLOBAL(fold)};
static const vm_instruction add_all_instructions[] = {
    VM_DO(CLOSE, 0, S(1), A(0)),
    VM_DO(TAIL_CALL, 0, S(2), L(0), S(0), A(1)),
};
VM_FUNCTION(add_all, 2, 1);

// descend n list = plunge (n - 1) (pair n list), as a tail call
static tc_value run_descend(tc_thread* thread, tc_function* self, const tc_value* arguments) {
  (void)self;
  const tc_value list = vm_new_pair(thread, arguments[0], arguments[1]);
  if (list == TC_ABORT) return TC_ABORT;
  const tc_value less = tc_from_int(tc_to_int(arguments[0]) - 1);
  const tc_value result = tc_tail_call(thread, &plunge.function, (tc_value[]){less, list});
  tc_release(list);
  return result;
}
static tc_function descend = TC_FUNCTION("descend", 2, run_descend);

// plunge n list = if n then descend n (pair n list) else abort, as an ordinary call
static const tc_value plunge_statics[] = {VM_GLOBAL(descend)};
static const vm_instruction plunge_instructions[] = {
    VM_DO(JUMP_UNLESS, 4, A(0)), VM_DO(PAIR, 0, A(0), A(1)), VM_DO(CALL, 1, S(0), A(0), L(0)),
    VM_DO(RETURN, 0, L(1)),      {VM_ABORT, 0, 0, {0}},
};
VM_FUNCTION(plunge, 2, 2);
