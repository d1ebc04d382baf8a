// The slow paths of a fork. The fast one is in <lazy/fork.h>.
#include "runtime.h"

// What the code of a fork does next. It finds the action in r1 and the value in r0.
typedef enum { CALL_FIRST, CALL_BOTH, FINISHED } Action;
typedef unsigned long long Verdict;

static Verdict verdict(Action action, lazy_word value) { return (Verdict)action << 32 | value; }

typedef struct {
  lazy_function function;
  lazy_word argument;
} Call;

static lazy_word apply(const Call* call) { return call->function(call->argument); }

lazy_pair __lazy_fork_pointers(lazy_function f, lazy_word x, lazy_function g, lazy_word y) {
  const Call first = {f, x}, second = {g, y};
  lazy_pair results;
  LFORK2(results.first, apply, &first, results.second, apply, &second);
  return results;
}

typedef struct {
  Fork* fork;
  lazy_function f, g;
} MovedFork;

static lazy_word fork_again(lazy_word address) {
  const MovedFork* moved = (const MovedFork*)address;
  Fork* fork = moved->fork;
  const lazy_pair results = __lazy_fork_pointers(moved->f, fork->first, moved->g, fork->second);
  fork->first = results.first;
  return results.second;
}

// The lock is held on entry, and not on return.
static lazy_word continue_on(Stacklet* stacklet, lazy_function f, lazy_word x) {
  Worker* worker = this_worker();
  lazy_statistics.extensions++;
  __lazy_enter(worker, stacklet, worker->stub_base);
  return __lazy_call_on(x, f, stacklet);
}

lazy_word __lazy_call_within_run(unsigned words, lazy_function f, lazy_word x) {
  lock();
  Stacklet* stacklet = __lazy_stacklet_of(words);
  if (!stacklet) __lazy_stop("the heap has no room for the stack that a call asked for");
  return continue_on(stacklet, f, x);
}

// The lock is held on entry, and not on return.
static Verdict refuse(Fork* fork) {
  lazy_statistics.plain_forks++;
  unlock();
  fork->counter = 0;
  return verdict(CALL_BOTH, fork->first);
}

static Verdict extend(Fork* fork, lazy_function f, lazy_function g, const lazy_word* reserve) {
  const Stacklet* full = this_worker()->stub_base;
  Stacklet* stacklet = __lazy_stacklet_to_extend(full);
  if (!stacklet) {
    if ((lazy_word*)fork >= reserve) return refuse(fork);
    __lazy_wait_for_stacklet(this_worker());
    stacklet = __lazy_stacklet_to_extend(full);
  }
  if (!stacklet) {
    __lazy_stop("out of stack: forks nest too deeply, and the heap has no room for another stacklet");
  }
  const MovedFork moved = {fork, f, g};
  return verdict(FINISHED, continue_on(stacklet, fork_again, (lazy_word)&moved));
}

// Steals leave a gap at the bottom of a seed stack. Closing it only when it is half of the stack keeps the
// cost for each seed constant.
static bool make_room(Worker* worker) {
  if (worker->top != worker->end) return true;
  if (worker->head == worker->seeds || worker->head - worker->seeds < worker->end - worker->head)
    return false;
  Seed* to = worker->seeds;
  for (const Seed* from = worker->head; from != worker->end; from++) *to++ = *from;
  worker->head = worker->seeds;
  worker->top = to;
  return true;
}

// Returns the worker that the thread is on afterwards.
static Worker* count_seed(Worker* worker) {
  if (--worker->countdown != 0) return worker;
  worker->countdown = run.period;
  lazy_statistics.seeds += run.period;
  if (run.settings.yield_interval == 0) return worker;
  return __lazy_yield_locked(worker);
}

// A fork comes here when it is below its worker's floor or the countdown has run out. The first child's
// argument is in fork->first.
Verdict __lazy_admit(Fork* fork, Resume resume, lazy_function f, lazy_function g) {
  Worker* worker = this_worker();
  if (worker == &outside) {
    fork->counter = 0;
    return verdict(CALL_BOTH, fork->first);
  }
  if (worker->countdown == 0) worker->countdown = 1;  // this fork may yet go without a seed

  lock();
  const lazy_word* reserve = worker->stub_base->bottom + run.settings.reserve_words;
  if ((lazy_word*)fork < reserve + PLAIN_CALL_WORDS) return extend(fork, f, g, reserve);
  if (!make_room(worker)) return refuse(fork);

  worker = count_seed(worker);
  *worker->top++ = (Seed){fork, resume};
  if (!run.starved) __lazy_wake_one(worker);
  __lazy_set_floors(worker);
  unlock();
  return verdict(CALL_FIRST, fork->first);
}

// A pop found the head above its seed. A thief may only have been trying, and under the lock it has made up
// its mind. Returns whether the seed is still the caller's.
bool __lazy_reclaim(void) {
  Worker* worker = this_worker();
  lock();
  const bool kept = worker->top >= worker->head;
  if (!kept) worker->top = worker->head = worker->seeds;
  unlock();
  return kept;
}
