// Tail calls on the native stack, for languages that count references. docs/tailcall.md is the manual.
//
// A caller must release its arguments after a call, so C cannot jump. A function that wants to leaves the
// callee and the arguments in its thread's buffer and returns TC_TAIL_CALL, and its caller's trampoline makes
// the call. An ordinary call is a C call that allocates nothing.
//
//   static tc_value run_even(tc_thread *thread, tc_function *self, const tc_value *arguments) {
//     const int n = tc_to_int(arguments[0]);
//     if (n == 0) return tc_from_int(1);
//     return tc_tail_call(thread, &odd, (tc_value[]){tc_from_int(n - 1)});
//   }
//   tc_function even = TC_FUNCTION("even", 1, run_even);
//
// The callee does not own its arguments. It allocates and releases its own locals, and hands the ownership of
// its result to the caller. Counts are not atomic: an object belongs to one hardware thread at a time.
#ifndef TAILCALL_H
#define TAILCALL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// A value is a small integer, which has its lowest bit set, or a pointer to something that begins with this.
typedef struct tc_object {
  unsigned references;
  void (*destroy)(struct tc_object*);  // called when the count falls to 0; null for a static object
} tc_object;
typedef tc_object* tc_value;

// What a run function may return in place of a result.
#define TC_ABORT ((tc_value)0)
#define TC_TAIL_CALL ((tc_value)2)

#define TC_MAX_ARGUMENTS 8  // of a tail call

typedef struct tc_thread tc_thread;
typedef struct tc_function tc_function;
typedef tc_value tc_run(tc_thread* thread, tc_function* self, const tc_value* arguments);

// A closure or an interpreted function begins with this, and finds the rest of itself through `self`.
struct tc_function {
  tc_object object;
  tc_run* run;
  unsigned arity;
  const char* name;
};

// The initialiser of a static function.
#define TC_FUNCTION(name, arity, run) {{1, NULL}, (run), (arity), (name)}

// Only the trampoline calls these. Each enter has its exit, after an abort too, with a replace between them
// for each tail call.
typedef struct tc_profiler {
  void (*enter)(struct tc_profiler*, const tc_function*);
  void (*replace)(struct tc_profiler*, const tc_function*);
  void (*exit)(struct tc_profiler*);
} tc_profiler;

// One for each thread, starting as zeros. The buffer owns what it holds.
struct tc_thread {
  tc_profiler* profiler;  // may be null; change it only between outermost calls
  const char* error;      // why the last abort began
  tc_function* next;
  tc_value arguments[TC_MAX_ARGUMENTS];
};

// Integers have 31 bits.
static inline tc_value tc_from_int(int n) { return (tc_value)((unsigned)n << 1 | 1); }
static inline int tc_to_int(tc_value value) { return (int)value >> 1; }
static inline int tc_is_int(tc_value value) { return (unsigned)value & 1; }

static inline tc_value tc_retain(tc_value value) {
  if (!tc_is_int(value)) value->references++;
  return value;
}

// Null is allowed, so that a function can clean up after an abort without asking how far it got.
static inline void tc_release(tc_value value) {
  if (!tc_is_int(value) && value && --value->references == 0 && value->destroy) value->destroy(value);
}

// `return tc_abort(thread, "why")` begins an abort. Each caller releases what it owns and returns TC_ABORT.
static inline tc_value tc_abort(tc_thread* thread, const char* error) {
  thread->error = error;
  return TC_ABORT;
}

// Fills the buffer with new references and gives TC_TAIL_CALL, or aborts if they do not fit. The caller may
// release its locals, and must then return that value with no other call through this thread.
tc_value tc_tail_call(tc_thread* thread, tc_function* function, const tc_value* arguments);

tc_value __tc_bounce(tc_thread* thread);
tc_value __tc_call_profiled(tc_thread* thread, tc_function* function, const tc_value* arguments);

// The trampoline. Calls the function and whatever it tail-calls, and gives the result or TC_ABORT.
static inline tc_value tc_call(tc_thread* thread, tc_function* function, const tc_value* arguments) {
  if (__builtin_expect(thread->profiler != NULL, 0)) return __tc_call_profiled(thread, function, arguments);
  tc_value result = function->run(thread, function, arguments);
  return result == TC_TAIL_CALL ? __tc_bounce(thread) : result;
}

// A profiler that keeps only totals: `tc_counts counts = TC_COUNTS; thread.profiler = &counts.profiler;`
typedef struct {
  tc_profiler profiler;
  unsigned enters, replaces, exits, peak_depth;
} tc_counts;

void __tc_count_enter(tc_profiler*, const tc_function*);
void __tc_count_replace(tc_profiler*, const tc_function*);
void __tc_count_exit(tc_profiler*);
#define TC_COUNTS {{__tc_count_enter, __tc_count_replace, __tc_count_exit}, 0, 0, 0, 0}

// What a profile says of one function. Functions of one name, such as closures of one lambda, count as one.
typedef struct tc_figures {
  const char* name;
  unsigned calls, tail_calls;  // of this function
  unsigned long long ticks;  // of the reference clock: its own, without those of the functions that it calls
  struct tc_figures* next;
} tc_figures;

// A profiler with figures by function:
//   tc_profile profile = TC_PROFILE;
//   thread.profiler = &profile.profiler;
typedef struct {
  tc_profiler profiler;
  tc_figures* functions;  // a list, in no set order
  int is_incomplete;      // the heap ran out, and the profile stopped there

  tc_figures** calls;  // in progress, the oldest first
  unsigned depth, capacity;
  unsigned since;  // when the newest call last began to run
} tc_profile;

void __tc_profile_enter(tc_profiler*, const tc_function*);
void __tc_profile_replace(tc_profiler*, const tc_function*);
void __tc_profile_exit(tc_profiler*);
#define TC_PROFILE {{__tc_profile_enter, __tc_profile_replace, __tc_profile_exit}, NULL, 0, NULL, 0, 0, 0}

// Gives null if no function of that name has been called.
const tc_figures* tc_profile_find(const tc_profile* profile, const char* name);

// Prints a table, with the function that took longest first.
void tc_profile_print(tc_profile* profile);

// Frees the profile's memory and empties it. No call may be in progress.
void tc_profile_clear(tc_profile* profile);

#ifdef __cplusplus
}
#endif

#endif
