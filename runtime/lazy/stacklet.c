// The pool of stacklets. Everything here runs with the lock held, or before the other workers start.
//
// From the top down, a stacklet is its header, room for nested forks, a little more room for plain calls if
// the heap turns out to be empty, and the reserve in which a child that does not fork may do as it likes. The
// root's stacklet is static, so that a run needs no heap at all.
//
// One worker would follow one path down the tree of forks at a time. The stack for such a path is a *need*,
// and the deepest thread gets it while the heap lasts. Any other stacklet is a *luxury*, which is granted
// only if much of the heap is left afterwards. A thread that is refused waits, and a seed stays with its
// parent.
#include <stdlib.h>
#include <xsim/stack.h>

#include "runtime.h"

enum {
  DEFAULT_MAX_STACKLETS = 64,
  MAX_GROWTH = 4,
  FIRST_WORDS = DEFAULT_STACKLET_WORDS + PLAIN_CALL_WORDS + DEFAULT_RESERVE_WORDS,
  MAX_WORDS = 1 << 24,
  REFUSALS_KEPT = 32,
  MOST_ATTEMPTS = 5000,
  SLOTS_BETWEEN_ATTEMPTS = 1000,
  MIN_BYTES_LEFT = 8192,  // by any luxury
};

static struct {
  lazy_word words[FIRST_WORDS];
  Stacklet stacklet;
} first;

static struct Pool {
  Stacklet* spares;
  Stacklet** end_of_used;  // the null at the end of the run's list
  unsigned usual_words;
  unsigned patient_threads;
  unsigned bytes_to_leave;
  unsigned held_bytes, used_bytes;   // of the heap, with and without the spares
  unsigned known_bytes;              // the heap has been seen to have this much room, with what is held
  unsigned refused_bytes, refusals;  // and has lately been seen not to have this much
} pool;

// A child starts with sp at the top of these words, and from XS2 on that must be a multiple of 8.
static unsigned aligned(unsigned words) { return _Alignof(long long) == 8 ? words + words % 2 : words; }

static unsigned at_least(unsigned least, unsigned value) { return value > least ? value : least; }
static unsigned words_in(const Stacklet* stacklet) { return (lazy_word*)stacklet - stacklet->bottom; }
static unsigned bytes_for(unsigned words) { return words * sizeof(lazy_word) + sizeof(Stacklet); }

static unsigned heap_bytes_of(const Stacklet* stacklet) {
  return stacklet == &first.stacklet ? 0 : bytes_for(words_in(stacklet));
}

static Stacklet** link_to(Stacklet** list, const Stacklet* stacklet) {
  while (*list != stacklet) list = &(*list)->next;
  return list;
}

static Stacklet* add_spare(lazy_word* bottom, unsigned words) {
  Stacklet* stacklet = (Stacklet*)(bottom + words);
  stacklet->bottom = bottom;
  stacklet->line = bottom + run.settings.reserve_words + PLAIN_CALL_WORDS;
  stacklet->next = pool.spares;
  XSIM_SHARED(&stacklet->seeds.floor, offsetof(Stacklet, spent) - offsetof(Stacklet, seeds.floor));
  return pool.spares = stacklet;
}

// The lock is held, so malloc must not come back to __allocate_with_patience.
static void* ask_heap(unsigned bytes) {
  Worker* worker = this_worker();
  worker->is_in_pool = true;
  void* volatile memory = malloc(bytes);  // which the compiler may neither drop nor move
  worker->is_in_pool = false;
  return memory;
}

static Stacklet* allocate(unsigned words) {
  if (words >= MAX_WORDS) return NULL;
  words = aligned(words);
  lazy_word* bottom = ask_heap(bytes_for(words));
  if (!bottom) return NULL;
  pool.held_bytes += bytes_for(words);
  return add_spare(bottom, words);
}

static void discard_spares_below(unsigned words) {
  for (Stacklet **link = &pool.spares, *spare; (spare = *link);) {
    if (words_in(spare) >= words) {
      link = &spare->next;
      continue;
    }
    *link = spare->next;
    pool.held_bytes -= heap_bytes_of(spare);
    if (spare != &first.stacklet) free(spare->bottom);
  }
}

void __lazy_open_pool(void) {
  const unsigned words = aligned(run.settings.stacklet_words + PLAIN_CALL_WORDS + run.settings.reserve_words);
  pool = (struct Pool){.end_of_used = &run.stacklets,
                       .usual_words = words,
                       .refused_bytes = ~0u,
                       .bytes_to_leave = MIN_BYTES_LEFT};
  if (words <= FIRST_WORDS) add_spare(first.words + FIRST_WORDS - words, words);
}

void __lazy_close_pool(void) { discard_spares_below(MAX_WORDS); }

int __library_lock_is_held(void);

// The program's own malloc has failed, and might not have on one worker. So spares are given back, steals
// stop, and it tries again for as long as another thread is running and may free something. The caller keeps
// its hardware thread, as any caller of malloc expects. The others may be waiting for it, so its patience has
// an end.
void* __allocate_with_patience(void* (*attempt)(size_t), size_t size) {
  if (this_worker()->is_in_pool || __library_lock_is_held()) return NULL;
  Stacklet* thread = stacklet_with(this_list());
  if (!thread) return NULL;
  void* memory = NULL;
  lock();
  __lazy_drop_extension(thread);
  run.short_of_memory++;
  pool.patient_threads++;
  for (unsigned attempts = MOST_ATTEMPTS; !memory && attempts > 0; attempts--) {
    if (run.running == pool.patient_threads) attempts = 1;
    discard_spares_below(MAX_WORDS);
    pool.known_bytes = 0;
    unlock();
    memory = attempt(size);
    if (!memory && attempts > 1) spin(SLOTS_BETWEEN_ATTEMPTS);
    lock();
  }
  pool.patient_threads--;
  __lazy_end_shortage();
  unlock();
  return memory;
}

static Stacklet* spare_of(unsigned least, unsigned most) {
  Stacklet* stacklet = pool.spares;
  while (stacklet && (words_in(stacklet) < least || words_in(stacklet) > most)) stacklet = stacklet->next;
  return stacklet;
}

// The only way to ask the heap is to try it. That is slow, so the answers are kept, but a refusal only for a
// while.
static __attribute__((noinline)) bool try_heap(unsigned total) {
  if (total >= pool.refused_bytes && ++pool.refusals % REFUSALS_KEPT != 0) return false;
  void* probe = total > pool.held_bytes ? ask_heap(total - pool.held_bytes) : NULL;
  const bool has_room = probe || total <= pool.held_bytes;
  free(probe);
  *(has_room ? &pool.known_bytes : &pool.refused_bytes) = total;
  if (pool.refused_bytes <= pool.known_bytes) pool.refused_bytes = ~0u;
  return has_room;
}

// Whether stacklets, with one more, would take no more than one part in `parts` of the heap, and leave
// room for the deepest path so far.
static inline __attribute__((always_inline)) bool can_afford(unsigned words, unsigned parts) {
  const unsigned used = pool.used_bytes + bytes_for(words);
  const unsigned total = at_least(used + pool.bytes_to_leave, parts * used);
  return words < MAX_WORDS && (total <= pool.known_bytes || try_heap(total));
}

bool __lazy_has_room_for_threads(void) { return try_heap(bytes_for(pool.usual_words)); }

// The next functions find a stacklet, or give null. It stays a spare until __lazy_enter.

Stacklet* __lazy_stacklet_of(unsigned words) {
  words = at_least(pool.usual_words, words);
  Stacklet* stacklet = spare_of(words, MAX_WORDS);
  if (!stacklet) stacklet = allocate(words);
  if (stacklet) return stacklet;
  discard_spares_below(words);
  return allocate(words);
}

static Stacklet* luxury_of(unsigned words) {
  Stacklet* stacklet = spare_of(words, 2 * words);
  return stacklet ? stacklet : allocate(words);
}

static bool is_deepest(const Stacklet* thread) {
  for (const Stacklet* other = run.stacklets; other; other = other->next) {
    if (other->depth > thread->depth) return false;
  }
  return true;
}

// Each stacklet wastes its reserve, so they grow as a thread proves to be a deep one. While others wait for
// stack they grow faster, which makes up for the memory that those hold.
static Stacklet* need_of(const Stacklet* full, unsigned words) {
  const unsigned usual = pool.usual_words;
  unsigned wanted = usual * (full->depth < MAX_GROWTH ? full->depth + 1 : MAX_GROWTH);
  if (run.short_of_memory && full->depth > 0) wanted = at_least(wanted, 4 * words_in(full));
  if (full->depth > 1) discard_spares_below(2 * usual);
  for (; wanted > words; wanted -= at_least(usual / 4, wanted / 8)) {
    Stacklet* stacklet = __lazy_stacklet_of(wanted);
    if (stacklet) return stacklet;
  }
  return __lazy_stacklet_of(words);
}

// The deepest thread may take all of the heap. Any other gets an extension while stacklets hold at most a
// sixth of it, or half if this is its first extension and some thread has already come back from one. With
// `max_stacklets` set, a first extension is always allowed.
Stacklet* __lazy_stacklet_to_extend(const Stacklet* full, unsigned words, bool grows, bool insists) {
  words = at_least(pool.usual_words, words);
  if (insists || is_deepest(full)) return grows ? need_of(full, words) : __lazy_stacklet_of(words);
  const bool is_first = full->depth == 0;
  const bool is_allowed =
      (is_first && run.settings.max_stacklets != 0) || can_afford(words, is_first && run.knows_depth ? 2 : 6);
  return is_allowed ? luxury_of(words) : NULL;
}

// With no `parts`, it may take the last of the heap.
static Stacklet* for_thread(unsigned parts) {
  const unsigned most = run.settings.max_stacklets;
  const bool is_allowed = !run.short_of_memory && run.settings.seed_capacity != 0 &&
                          lazy_statistics.live_stacklets < (most ? most : DEFAULT_MAX_STACKLETS) &&
                          (most || !parts || can_afford(pool.usual_words, parts));
  Stacklet* stacklet = is_allowed ? luxury_of(pool.usual_words) : NULL;
  run.starved = stacklet == NULL;
  return stacklet;
}

// Once the pipeline is full, another thread helps only if some are waiting for input or output.
Stacklet* __lazy_stacklet_for_steal(void) { return for_thread(run.running < PIPELINE_STAGES ? 2 : 4); }

// A thread that yields may be unable to go on until its child has run.
Stacklet* __lazy_stacklet_for_yield(void) {
  return for_thread(lazy_statistics.live_stacklets <= lazy_statistics.hardware_threads ? 0 : 2);
}

// Takes `stacklet` into use: for the child of a seed, or with no seed as an extension of its parent.
void __lazy_enter(Stacklet* stacklet, Stacklet* parent, Seed* seed) {
  *link_to(&pool.spares, stacklet) = stacklet->next;
  stacklet->link = pool.end_of_used;
  *stacklet->link = stacklet;
  pool.end_of_used = &stacklet->next;
  pool.used_bytes += heap_bytes_of(stacklet);
  if (++lazy_statistics.live_stacklets > lazy_statistics.peak_stacklets) lazy_statistics.peak_stacklets++;

  stacklet->seeds.stub = __lazy_stub_routine;
  stacklet->seeds.top = stacklet->spent = (Seed*)stacklet;
  stacklet->seeds.fence = NO_FENCE;
  stacklet->finished = 0;
  stacklet->parent = parent;
  stacklet->seed = seed;
  stacklet->depth = parent ? parent->depth + !seed : 0;
  stacklet->path_bytes = parent ? parent->path_bytes + (seed ? 0 : heap_bytes_of(stacklet)) : 0;
  pool.bytes_to_leave = at_least(pool.bytes_to_leave, stacklet->path_bytes);
  stacklet->awaited = NULL;
  stacklet->extension = stacklet->next = NULL;
  XSIM_STACK_DECLARE(
      "stacklet\nraise `reserve_words` in the run's settings, or make the call with `lazy_call`",
      stacklet->bottom, (words_in(stacklet) + 1) * sizeof(lazy_word));
  __lazy_set_floor(stacklet);
}

// One large stacklet is kept, for a loop that forks again and again at the end of a full one.
void __lazy_release(Stacklet* stacklet) {
  XSIM_STACK_RETIRE(stacklet->bottom);
  *stacklet->link = stacklet->next;
  *(stacklet->next ? &stacklet->next->link : &pool.end_of_used) = stacklet->link;
  pool.used_bytes -= heap_bytes_of(stacklet);
  lazy_statistics.live_stacklets--;

  if (words_in(stacklet) > pool.usual_words && spare_of(words_in(stacklet), MAX_WORDS)) {
    pool.held_bytes -= heap_bytes_of(stacklet);
    free(stacklet->bottom);
  } else {
    stacklet->next = pool.spares;
    pool.spares = stacklet;
  }
}
