// The tasks of a [[combine]] share one thread, whose whole life is this loop:
//
//   run each task that has just started, or whose call has been answered, until it waits
//   ask each to enable the events of its cases, which it numbers
//   wait for an event, and give its number to the task that it belongs to
//
// Each question is a switch of stacks there and back, which is too slow for a task that must keep up with a
// signal. So in the usual case the tasks go round by themselves. The one that took the event is the leader.
// When its case ends it enables its own events, and hands the processor to the next that has any, and so on
// round a ring. The last one waits, in coroutines.S:
//
//   event -> B runs a case -> B enables -> C enables -> A enables, and waits
//
// Anything else that happens takes the lead away, and then the next task to stop comes back to this loop.
#include "tasks.h"

enum { no_number = -1 };

// Waits for an event, or if a task offers a `default` only looks for one. In a plain group it resumes the
// task that the event is for, and returns when the ring is broken. Otherwise it gives the event's number, if
// any.
int __xc_wait(Task* last_listener, const Group* group, unsigned only_looks);

static Group* root_of(Group* group) { return group->parent ? group->parent->root : group; }

void __xc_new_group(Group* group, Task* parent) {
  group->parent = parent;
  group->unfinished = 0;
  group->tasks = 0;
  group->last_default_number = no_number;
}

void __xc_combine(Group* group, Task* task) {
  task->root = root_of(group);
  Task** last = &task->root->tasks;
  while (*last) last = &(*last)->next;
  *last = task;
  task->next = 0;
  task->group = group;
  group->unfinished += !task->is_distributed;
  stir(task->root);
}

// What a task calls while it enables its events

static void enable(const Group* group, Resource resource, int number) {
  __asm__ volatile("mov r11, %1\nsetv res[%0], r11\nmov r11, %2\nsetev res[%0], r11\neeu res[%0]"
                   :
                   : "r"(resource), "r"(group->vector), "r"(number)
                   : "r11");
}

unsigned __xc_now(const Task* task) {
  unsigned time;
  __asm__ volatile("setc res[%1], 0x1\nin %0, res[%1]" : "=r"(time) : "r"(task->root->timer));
  return time;
}

// The group's one timer waits for the earliest of the times.
void __xc_wake_at(const Task* task, unsigned time, int number) {
  Group* const group = task->root;
  const unsigned now = group->has_alarm ? __xc_now(task) : 0;
  if (!group->has_alarm || (int)(time - now) < (int)(group->alarm - now)) {
    group->has_alarm = 1;
    group->alarm = time;
    __asm__ volatile("setd res[%0], %1" : : "r"(group->timer), "r"(time));
    enable(group, group->timer, number);
  }
  __asm__ volatile("setc res[%0], 0x9" : : "r"(group->timer));
}

static void needs_loop(Group* group) {
  group->is_plain = 0;
  group->leader = 0;
}

void __xc_note_times(Task* task) {
  task->has_times = 1;
  needs_loop(task->root);
}

// The tasks that have a `default` take turns.
void __xc_offer_default(const Task* task, int number) {
  Group* const group = task->root;
  const int last = group->last_default_number;
  if (group->default_number == no_number || (group->default_number <= last && number > last))
    group->default_number = number;
  needs_loop(group);
}

// Waits for the answer to a call, by the steps that the compiler would make of a select with one case.
void __xc_await(Task* task, const Call* call, Resource end) {
  Group* const group = task->root;
  task->awaited_word = &call->method;
  if (group->leader == task) {
    __asm__ volatile("clre");
    group->has_alarm = task->first_number = 0;
  } else {
    __xc_idle(task);
  }
  do {
    enable(group, end, task->first_number);
  } while (__xc_enabled(task, task->first_number + 1) == request_enable);
  task->awaited_word = 0;
}

static int has_busy_distributed_task(const Group* group, const Group* root) {
  for (const Task* task = root->tasks; task; task = task->next) {
    if (task->group == group && task->is_distributed && (task->awaited_word || task->state == state_running))
      return 1;
  }
  return 0;
}

// A distributed task may make calls of its own when no client is waiting for it, as when it starts. The group
// must go on until those are answered. So the last task to end first waits, as if in a select that has only a
// guarded `default`.
void __xc_outlast_calls(Task* task) {
  const Group* const group = task->group;
  if (group->unfinished > 1 || !has_busy_distributed_task(group, task->root)) return;
  __xc_share_variables(task, 0);
  task->awaited_word = &group->unfinished;  // so that it is offered no call
  __xc_idle(task);
  do {
    if (!has_busy_distributed_task(group, task->root)) __xc_offer_default(task, task->first_number);
  } while (__xc_enabled(task, task->first_number + 1) == request_enable);
  task->awaited_word = 0;
}

// The loop

static void run_ready_tasks(Group* group) {
  for (Task* task = group->tasks; task;) {
    const int is_ready = task->state == state_fresh || (task->state == state_blocked && !*task->awaited_word);
    if (is_ready) __xc_resume(task, request_call);
    task = is_ready ? group->tasks : task->next;
  }
  group->has_ready_tasks = 0;
}

// Gives the last task of the ring. Each is resumed from the frame that then calls `__xc_wait`, so that is
// where it comes back to after an event.
__attribute__((always_inline)) static inline Task* enable_all(Group* group) {
  __asm__ volatile("clre");
  group->has_alarm = 0;
  group->default_number = no_number;
  group->is_plain = 1;
  Task* first = 0;
  Task* last = 0;
  int number = 0;
  for (Task* task = group->tasks; task; task = task->next) {
    task->first_number = number;
    if (task->state == state_idle) {
      task->only_serves = 0;
      number = __xc_resume(task, request_enable);
      if (task->has_channels || !task->only_serves) {
        *(last ? &last->next_listener : &first) = task;
        last = task;
      }
    }
    task->end_number = number;
  }
  if (last) last->next_listener = first;
  return last;
}

static void cancel_times(Group* group) {
  for (Task* task = group->tasks; task; task = task->next) {
    if (task->has_times) __xc_resume(task, request_cancel);
    task->has_times = 0;
  }
}

static void deliver(Group* group, int number) {
  Task* winner = group->tasks;
  while (winner->end_number <= number) winner = winner->next;
  __xc_resume(winner, number - winner->first_number);
}

// It is a function of its own because the directive keeps it in single issue.
__attribute__((noinline)) static void* vector(void) {
  void* address;
  __asm__("ldap r11, __xc_event\nmov %0, r11\n.fptrtaken __xc_event, \".xc\"" : "=r"(address) : : "r11");
  return address;
}

void __xc_run_group(Group* group) {
  __asm__ volatile("getr %0, 1" : "=r"(group->timer));
  group->vector = vector();
  for (;;) {
    group->leader = 0;
    if (group->has_ready_tasks) run_ready_tasks(group);
    if (!group->unfinished) break;
    Task* const last = enable_all(group);
    const unsigned is_plain = group->is_plain;
    int number = __xc_wait(last, group, group->default_number != no_number);
    if (is_plain) continue;
    if (number == no_number) number = group->last_default_number = group->default_number;
    cancel_times(group);
    deliver(group, number);
  }
  release(group->timer);
  // A distributed task that has joined the group outlives it.
  for (Task* task = group->tasks; task; task = task->next) task->root = 0;
}

// The parent waits for the tasks of its own [[combine]], which the root runs. They have taken over its ends.
void __xc_join_group(Group* group) {
  group->parent->served = 0;
  __xc_block(group->parent, &group->unfinished);
  for (Task** link = &root_of(group)->tasks; *link;) {
    if ((*link)->group == group) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
}
