// Tasks that have no thread of their own. Each is a coroutine, which hands the processor back in its select.
//
// A task runs as far as its select, and then most calls of it are plain calls of functions, which the
// compiler makes from its cases. For the others it is resumed by whoever calls it. For their events, combined
// tasks are resumed by a loop that is their thread's whole life:
//
//   run each task that has just started, or whose call has been answered, until it waits
//   ask each to enable the events of its cases, which it numbers
//   wait for an event, and give its number to the task that it belongs to
#include "tasks.h"

#include <xsim/stack.h>

enum { no_number = -1, saved_words = 8 };

void __xc_begin_task(void);

void __xc_new_task(Task* task, unsigned is_distributed, unsigned needs_lock) {
  unsigned* const top = (unsigned*)((unsigned)(task->stack + task->stack_words - 1) & ~7u);
  task->sp = top - saved_words;
  task->sp[1] = (unsigned)task;
  *top = (unsigned)__xc_begin_task;
  task->has_times = 0;
  task->state = state_fresh;
  task->lock = 0;
  task->variables = 0;
  task->held = 0;
  task->may_block = 0;
  task->is_distributed = is_distributed;
  task->group = 0;
  if (needs_lock) __asm__ volatile("getr %0, 5\necallf %0" : "=r"(task->lock));
  XSIM_STACK_DECLARE("task", task->stack, 4 * (task->stack_words - 1));
}

// A direct call runs on its caller's stack, where the task could not be left waiting.
void __xc_share_variables(Task* task, const void* variables) {
  if (!task->may_block) task->variables = variables;
}

void __xc_end_task(Task* task) {
  task->variables = 0;
  task->state = state_finished;
  if (!task->is_distributed) --task->group->unfinished;
  __xc_yield(task, 0);
}

// A distributed task lasts only as long as its clients. It returns from its select, to free what it holds.
void __xc_delete_task(Task* task) {
  if (task->state == state_idle) __xc_resume(task, request_stop);
  if (task->lock) release(task->lock);
  XSIM_STACK_RETIRE(task->stack);
}

void __xc_new_group(Group* group, Task* parent) {
  group->root = parent ? parent->group->root : group;
  group->parent = parent;
  group->unfinished = 0;
  group->tasks = 0;
  group->last_default_number = no_number;
}

void __xc_combine(Group* group, Task* task) {
  Task** last = &group->root->tasks;
  while (*last) last = &(*last)->next;
  *last = task;
  task->next = 0;
  task->group = group;
  group->unfinished += !task->is_distributed;
  group->root->has_busy_tasks = 1;
  // The mapper must not take the vector for something that a pointer may call.
  __asm__("ldap r11, __xc_event\nmov %0, r11\n.fptrtaken __xc_event, \".xc\"" : "=r"(task->vector) : : "r11");
}

// A distributed task that only one group calls joins it, so that the others can run while it waits.
void __xc_start_task(Task* task, const Task* client) {
  if (client && client->group && !task->group && !task->lock) __xc_combine(client->group, task);
  lock(task->lock);
  if (task->state == state_fresh) __xc_resume(task, request_call);
  unlock(task->lock);
}

void __xc_bind_servers(Connection** ends, unsigned count, Task* task, const void* direct) {
  for (unsigned i = 0; ends && i < count; ++i) {
    Connection* const end = ends[i];
    if (!end) continue;
    end->plain = end->sharers = 0;
    end->offered = direct;
    end->direct = task && task->is_distributed ? direct : 0;
    end->index = i;
    end->server_task = task;
    end->server_home = !task ? nowhere : task->is_distributed ? on_any_thread : this_thread();
    end->held = task ? &task->held : &end->sharers;
    if (end->call) *end->held += one_held;
  }
}

void __xc_bind_clients(Connection** ends, unsigned count, Task* task) {
  for (unsigned i = 0; ends && i < count && (!task || task->group); ++i) {
    Connection* const end = ends[i];
    if (!end) continue;
    end->plain = 0;
    if (end->server_home != on_any_thread) end->direct = 0;
    if (task) task->may_block = 1;
    end->client_task = task;
    end->client_home = task ? this_thread() : nowhere;
  }
}

// The task uses these ends on no thread but the one that it is on, so it can run the cases of a server there.
void __xc_keep_clients(Connection** ends, unsigned count, const Task* task) {
  for (unsigned i = 0; ends && i < count && !task->is_distributed; ++i) {
    if (ends[i] && ends[i]->server_home == this_thread()) ends[i]->direct = ends[i]->offered;
  }
}

void __xc_block(Task* task, const unsigned* word, Resource channel) {
  task->state = state_blocked;
  task->awaited_word = word;
  task->awaited_channel = channel;
  task->group->root->has_busy_tasks = 1;
  __xc_yield(task, 0);
}

static unsigned read_timer(Resource timer) {
  unsigned time;
  __asm__ volatile("setc res[%1], 0x1\nin %0, res[%1]" : "=r"(time) : "r"(timer));
  return time;
}

unsigned __xc_now(const Task* task) { return read_timer(task->group->root->timer); }

void __xc_wake_at(const Task* task, unsigned time, int number) {
  Group* group = task->group->root;
  const int delay = time - group->now;
  if (group->alarm_number != no_number && delay >= group->alarm_delay) return;
  group->alarm_delay = delay;
  group->alarm_number = number;
}

void __xc_note_times(Task* task) {
  task->has_times = 1;
  task->group->root->is_plain = 0;
}

// The tasks that have a `default` take turns.
void __xc_offer_default(const Task* task, int number) {
  Group* group = task->group->root;
  group->is_plain = 0;
  const int last = group->last_default_number;
  if (group->default_number == no_number || (group->default_number <= last && number > last))
    group->default_number = number;
}

static void run_ready_tasks(Group* group) {
  for (Task* task = group->tasks; task;) {
    if (task == group->tasks) group->has_busy_tasks = 0;
    group->has_busy_tasks |= task->state == state_blocked;
    const int is_ready = task->state == state_fresh ||
                         (task->state == state_blocked && !task->awaited_channel && !*task->awaited_word);
    if (is_ready) __xc_resume(task, request_call);
    task = is_ready ? group->tasks : task->next;
  }
}

static void enable(Resource resource, void* vector, int number) {
  __asm__ volatile("mov r11, %1\nsetv res[%0], r11\nmov r11, %2\nsetev res[%0], r11\neeu res[%0]"
                   :
                   : "r"(resource), "r"(vector), "r"(number)
                   : "r11");
}

// `__xc_wait` counts on this having resumed each idle task from the frame that it is itself called from.
__attribute__((always_inline)) static inline void enable_all(Group* group) {
  __asm__ volatile("clre");
  group->now = read_timer(group->timer);
  group->alarm_number = group->default_number = no_number;
  group->is_plain = 1;
  int number = 0;
  for (Task* task = group->tasks; task; task = task->next) {
    task->first_number = number;
    if (__builtin_expect(task->state == state_idle, 1)) {
      number = __xc_resume(task, request_enable);
    } else if (task->state == state_blocked && task->awaited_channel) {
      enable(task->awaited_channel, task->vector, number++);
      group->is_plain = 0;
    }
    task->end_number = number;
  }
  if (group->alarm_number == no_number) return;
  __asm__ volatile("setd res[%0], %1\nsetc res[%0], 0x9"
                   :
                   : "r"(group->timer), "r"(group->now + group->alarm_delay));
  enable(group->timer, group->tasks->vector, group->alarm_number);
}

static void deliver(Group* group, int number) {
  for (Task* task = group->tasks; task; task = task->next) {
    if (task->has_times) __xc_resume(task, request_cancel);
    task->has_times = 0;
  }
  Task* winner = group->tasks;
  while (winner->end_number <= number) winner = winner->next;
  __xc_resume(winner, number - winner->first_number);
}

void __xc_run_group(Group* group) {
  __asm__ volatile("getr %0, 1" : "=r"(group->timer));
  for (;;) {
    if (group->has_busy_tasks) run_ready_tasks(group);
    if (!group->unfinished) break;
    enable_all(group);
    const unsigned is_plain = group->is_plain;
    const int number = __xc_wait(group->tasks, group, is_plain, group->default_number - no_number);
    if (is_plain) continue;
    deliver(group, number != no_number ? number : (group->last_default_number = group->default_number));
  }
  release(group->timer);
}

void __xc_join_group(Group* group) {
  __xc_block(group->parent, &group->unfinished, 0);
  for (Task** link = &group->root->tasks; *link;) {
    if ((*link)->group == group) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
}
