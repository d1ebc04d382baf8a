// Suspend: what a worker does between threads, on its system stack and with the lock held.
//
// It takes its own newest seed, or else a thread from its ready queue, or else another worker's oldest seed
// or ready thread. With nothing to take it pauses on a channel end. A push on the fast path tells nobody, so
// a worker that is about to pause raises the floors of the rest: their next fork calls __lazy_admit, which
// wakes it.
#include <xsim/stack.h>

#include "runtime.h"

// Threads that only yield may be waiting for the one that is out of stack.
enum { MAX_YIELDS_IN_VAIN = 10000 };

void __lazy_set_floors(Worker* worker) {
  lazy_word* floor = run.idle && !run.starved ? ALARM : worker->stub_base->floor;
  worker->counting_floor = floor;
  worker->floor = run.counting ? ALARM : floor;
}

void __lazy_wake_one(Worker* worker) {
  if (!run.idle) return;
  const unsigned number = 31 - __builtin_clz(run.idle);
  run.idle &= ~(1u << number);
  __asm__ __volatile__("setd res[%0], %1\noutct res[%0], 1"
                       :
                       : "r"(worker->doorbell), "r"(run.workers[number]->doorbell));
}

static bool has_seeds(const Worker* worker) { return worker->top > worker->head; }

// The code of the fork comes here from its resume address, with what only it knows.
_Noreturn void __lazy_promote(Fork* fork, lazy_function second_child, lazy_word pop,
                              lazy_word first_child_done) {
  // A running first child may hold its return address in lr, so that one is left to find out at its pop.
  if (run.victim_is_suspended && fork->return_address == pop) fork->return_address = first_child_done;
  fork->counter = 2;

  Stacklet* stacklet = run.promoted_to;
  __lazy_enter(this_worker(), stacklet, __lazy_stacklet_holding(fork));
  stacklet->parent_sp = fork;
  stacklet->parent_resume = __lazy_second_child_done;
  XSIM_STACK_LINK(stacklet->bottom, fork, first_child_done);
  __lazy_start(fork->second, second_child, stacklet);
}

static _Noreturn void take(const Seed* seed, Stacklet* stacklet, bool victim_is_suspended) {
  run.promoted_to = stacklet;
  run.victim_is_suspended = victim_is_suspended;
  seed->resume(seed->frame);
  __builtin_unreachable();
}

// Each of the next three returns only if it found nothing to run.

static void take_own_seed(Worker* worker) {
  if (has_seeds(worker)) {
    Stacklet* stacklet = __lazy_stacklet_for_thread();
    if (stacklet) {
      lazy_statistics.promotions++;
      take(--worker->top, stacklet, true);
    }
    // Their threads cannot go on until these seeds are gone, so the forks become plain calls.
    for (const Seed* seed = worker->head; seed != worker->top; seed++) seed->frame->counter = 0;
    lazy_statistics.plain_forks += worker->top - worker->head;
  }
  worker->top = worker->head = worker->seeds;
}

static void resume_first(Worker* worker, Ready** queue) {
  const Ready* thread = *queue;
  if (!thread) return;
  *queue = thread->next;
  worker->stub_base = thread->stub_base;
  __lazy_set_floors(worker);
  __lazy_switch_in(thread->sp);
}

static void steal_from(Worker* worker, Worker* victim) {
  if (has_seeds(victim)) {
    Stacklet* stacklet = __lazy_stacklet_for_thread();
    if (!stacklet) return;
    // The victim lowers the top and then reads the head, so at least one of the two sees the other.
    Seed* seed = victim->head;
    victim->head = seed + 1;
    if (seed < victim->top) {
      lazy_statistics.steals++;
      take(seed, stacklet, false);
    }
    victim->head = seed;
  }
  resume_first(worker, &victim->first_ready);
}

static void steal(Worker* worker) {
  for (unsigned number = worker->number;;) {
    if (++number == run.worker_count) number = 0;
    if (number == worker->number) return;
    steal_from(worker, run.workers[number]);
  }
}

static void ask_for_work(void) {
  for (unsigned number = 0; number < run.worker_count; number++) {
    run.workers[number]->counting_floor = run.workers[number]->floor = ALARM;
  }
  // A fork that had just read its floor pushes its seed within 24 slots, and threads issue in turn.
  unsigned rounds = 12;
  __asm__ __volatile__(".Llazy_settle%=: sub %0, %0, 1\nbt %0, .Llazy_settle%=" : "+r"(rounds) : : "memory");
}

static void pause_until_woken(Worker* worker) {
  run.idle |= 1u << worker->number;
  unlock();
  __asm__ __volatile__("chkct res[%0], 1" : : "r"(worker->doorbell));
  lock();
}

_Noreturn void __lazy_suspend(Worker* worker) {
  while (!run.finished) {
    take_own_seed(worker);
    if (run.out_of_stack && (run.yields_in_vain > MAX_YIELDS_IN_VAIN || __lazy_stacklet_of(0))) {
      resume_first(worker, &run.out_of_stack);
    }
    resume_first(worker, &worker->first_ready);
    steal(worker);
    if (!run.starved) {
      ask_for_work();
      steal(worker);
    }
    const bool last_awake = (run.idle | 1u << worker->number) == (1u << run.worker_count) - 1;
    if (last_awake) resume_first(worker, &run.out_of_stack);
    pause_until_woken(worker);
  }
  while (run.idle) __lazy_wake_one(worker);
  __lazy_leave_run(worker);
}

// Returns the worker that resumed the thread.
Worker* __lazy_yield_locked(Worker* worker) {
  lazy_statistics.yields++;
  if (has_seeds(worker) || worker->first_ready) __lazy_wake_one(worker);

  Ready thread = {.stub_base = worker->stub_base};
  *(worker->first_ready ? &worker->last_ready->next : &worker->first_ready) = &thread;
  worker->last_ready = &thread;
  __lazy_switch_out(worker, &thread.sp, __lazy_suspend);
  return this_worker();
}

// Returns when there is a stacklet, or no hope of one. Meanwhile no seed is taken, so the thread's own become
// plain calls at once, and any worker may resume it.
void __lazy_wait_for_stacklet(Worker* worker) {
  Ready thread = {.stub_base = worker->stub_base, .next = run.out_of_stack};
  run.out_of_stack = &thread;
  run.yields_in_vain = 0;
  __lazy_switch_out(worker, &thread.sp, __lazy_suspend);
}

void lazy_yield(void) {
  Worker* worker = this_worker();
  if (worker == &outside) return;
  lock();
  run.starved = false;  // the program may have freed memory, and it may be waiting for a second child
  run.yields_in_vain++;
  __lazy_yield_locked(worker);
  unlock();
}
