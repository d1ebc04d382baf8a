// Moves a thread on to another stacklet, an *extension*, for the length of one call.
//
// A function that is just above the line may make a great many such calls. So a stacklet keeps its extension
// until its thread stops running, and each call after the first needs neither the lock nor the pool.
#include "runtime.h"

// What a function's frame may hold besides its variables.
enum { SPILL_WORDS = 32 };

static void drop_extension_of(Stacklet* stacklet) {
  lock();
  run.knows_depth = true;
  __lazy_drop_extension(stacklet);
  unlock();
}

static inline __attribute__((always_inline)) lazy_word call_on_extension(Stacklet* full, lazy_function f,
                                                                         lazy_word x) {
  Stacklet* extension = full->extension;
  this_worker()->extensions++;
  XSIM_MARKED_STORE("lazy extend", __lazy_stacklets[hardware_thread()], extension, extension->bottom);
  const lazy_word result = __lazy_call_on(x, f, extension);
  XSIM_MARKED_STORE("lazy leave", __lazy_stacklets[hardware_thread()], full);
  if (extension->extension) drop_extension_of(extension);
  // The run's first return from an extension sets `knows_depth`, and wakes the threads that wait for stack.
  if (!run.knows_depth) drop_extension_of(full);
  return result;
}

static bool has_extension(const Stacklet* full, unsigned words) {
  return full->extension && (unsigned)((lazy_word*)full->extension - full->extension->bottom) >= words;
}

// With an excuse it cannot fail: it waits for as long as other threads may free some stack, and then stops
// the program.
static __attribute__((noinline)) bool extend(Stacklet* full, unsigned words, bool grows, const char* excuse) {
  lock();
  __lazy_drop_extension(full);
  Stacklet* stacklet = __lazy_stacklet_to_extend(full, words, grows, false);
  while (!stacklet && excuse) {
    const bool is_last_chance = __lazy_wait_for_stack(full);
    stacklet = __lazy_stacklet_to_extend(full, words, grows, is_last_chance);
    if (!stacklet && is_last_chance) __lazy_stop(excuse);
  }
  if (stacklet) __lazy_enter(full->extension = stacklet, full, NULL);
  unlock();
  return stacklet != NULL;
}

lazy_word __lazy_call_within_run(unsigned words, lazy_function f, lazy_word x) {
  Stacklet* full = (Stacklet*)this_list();
  if (!has_extension(full, words))
    extend(full, words, false, "the heap has no room for the stack that a call asked for");
  const lazy_word result = call_on_extension(full, f, x);
  if (words > run.settings.stacklet_words + run.settings.reserve_words) drop_extension_of(full);
  return result;
}

// The function must not find its new stacklet full as well. What the compiler has inlined into it is not in
// `frame_words`, but fitted in the reserve.
static __attribute__((noinline)) bool move(lazy_word record, lazy_function thunk, unsigned frame_words,
                                           unsigned spare_words) {
  Stacklet* full = (Stacklet*)this_list();
  const unsigned reserve = run.settings.reserve_words, wanted = frame_words + SPILL_WORDS + spare_words;
  const unsigned words = (wanted > reserve ? wanted : reserve) + PLAIN_CALL_WORDS + reserve;
  if (!has_extension(full, words)) {
    const bool can_stay = stack_pointer() >= full->bottom + reserve;
    if (!extend(full, words, true,
                can_stay
                    ? NULL
                    : "out of stack: forks nest too deeply, and the heap has no room for another stacklet")) {
      this_worker()->plain_forks++;
      return false;
    }
  }
  call_on_extension(full, thunk, record);
  return true;
}

// A function that spawns starts with one of these two, and returns at once if the thunk has called it again.

bool __lazy_move_if_full(lazy_word record, lazy_function thunk, unsigned frame_words, unsigned spare_words) {
  const Stacklet* stacklet = stacklet_with(this_list());
  return stacklet && stack_pointer() < stacklet->line + spare_words &&
         move(record, thunk, frame_words, spare_words);
}

// This one also stands for the check of the spawn that comes next.
bool __lazy_move_or_attend(lazy_word record, lazy_function thunk, unsigned frame_words,
                           unsigned spare_words) {
  unsigned* countdown = &__lazy_countdowns[hardware_thread()];
  if (*countdown == 0) *countdown = 1;  // the spawn is counted again if the function moves
  if (stack_pointer() < ((Stacklet*)this_list())->line && move(record, thunk, frame_words, spare_words))
    return true;
  __lazy_attend();
  return false;
}

// The lowest address of the caller's stacklet, or null outside a run.
void* __lazy_stack_bottom(void) {
  const Stacklet* stacklet = stacklet_with(this_list());
  return stacklet ? stacklet->bottom : NULL;
}
