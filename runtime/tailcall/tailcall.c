// The part of the trampoline that only tail calls and profiles need, kept apart so that an ordinary call pays
// nothing for it, in slots or in stack.
#include <tailcall.h>

tc_value tc_tail_call(tc_thread* thread, tc_function* function, const tc_value* arguments) {
  const unsigned arity = function->arity;
  if (arity > TC_MAX_ARGUMENTS) return tc_abort(thread, "a tail call takes at most 8 arguments");
  function->object.references++;
  thread->next = function;
  for (unsigned i = 0; i < arity; i++) thread->arguments[i] = tc_retain(arguments[i]);
  return TC_TAIL_CALL;
}

// The callee will want the buffer for tail calls of its own, so the references move to this frame. It owns
// them until the callee returns, by when the buffer has its own references to whatever is passed on.
tc_value __tc_bounce(tc_thread* thread) {
  tc_value arguments[TC_MAX_ARGUMENTS];
  tc_value result;
  do {
    tc_function* function = thread->next;
    const unsigned arity = function->arity;
    for (unsigned i = 0; i < arity; i++)
      arguments[i] = ((volatile tc_value*)thread->arguments)[i];  // not memcpy
    if (thread->profiler) thread->profiler->replace(thread->profiler, function);
    result = function->run(thread, function, arguments);
    for (unsigned i = 0; i < arity; i++) tc_release(arguments[i]);
    tc_release(&function->object);
  } while (result == TC_TAIL_CALL);
  return result;
}

tc_value __tc_call_profiled(tc_thread* thread, tc_function* function, const tc_value* arguments) {
  tc_profiler* profiler = thread->profiler;
  profiler->enter(profiler, function);
  tc_value result = function->run(thread, function, arguments);
  if (result == TC_TAIL_CALL) result = __tc_bounce(thread);
  profiler->exit(profiler);
  return result;
}

void __tc_count_enter(tc_profiler* profiler, const tc_function* function) {
  (void)function;
  tc_counts* counts = (tc_counts*)profiler;
  if (++counts->enters - counts->exits > counts->peak_depth) counts->peak_depth++;
}

void __tc_count_replace(tc_profiler* profiler, const tc_function* function) {
  (void)function;
  ((tc_counts*)profiler)->replaces++;
}

void __tc_count_exit(tc_profiler* profiler) { ((tc_counts*)profiler)->exits++; }
