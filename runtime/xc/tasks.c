// Tasks that have no thread of their own. Each is a coroutine, which hands the processor back in its select.
//
// A task runs as far as its select, and then most calls of it are plain calls of functions, which the
// compiler makes from its cases. For the others it is resumed by whoever calls it. groups.c brings combined
// tasks their events.
#include "tasks.h"

#include <xsim/stack.h>

enum { saved_words = 8 };

void __xc_begin_task(void);

void __xc_new_task(Task* task, unsigned is_distributed, unsigned needs_lock) {
  // Registers are saved in pairs, which must be aligned.
  unsigned* const top = (unsigned*)((unsigned)(task->stack + task->stack_words - 1) & ~7u);
  task->sp = top - saved_words;
  task->sp[1] = (unsigned)task;
  *top = (unsigned)__xc_begin_task;
  task->has_times = 0;
  task->state = state_fresh;
  task->lock = 0;
  task->variables = task->awaited_word = 0;
  task->served = 0;
  task->held = 0;
  task->may_block = 0;
  task->is_distributed = is_distributed;
  task->has_channels = 0;
  task->root = task->group = 0;
  if (needs_lock) __asm__ volatile("getr %0, 5\necallf %0" : "=r"(task->lock));
  XSIM_STACK_DECLARE("task", task->stack, 4 * (top + 1 - task->stack));
}

static void update_direct(Connection* end) {
  end->variables = end->server_task ? end->server_task->variables : 0;
  end->direct = end->variables && end->is_near ? end->offered : 0;
}

// A direct call runs on its caller's stack, where the task could not be left waiting.
void __xc_share_variables(Task* task, const void* variables) {
  if (task->may_block) return;
  task->variables = variables;
  for (Connection* end = task->served; end; end = end->next) update_direct(end);
}

void __xc_end_task(Task* task) {
  __xc_share_variables(task, 0);
  task->state = state_finished;
  if (!task->is_distributed) --task->group->unfinished;
  if (task->root) stir(task->root);
  __xc_yield(task, 0);
}

// A distributed task lasts only as long as its clients. It returns from its select, to free what it holds.
void __xc_delete_task(Task* task) {
  if (task->state == state_idle && can_take_calls(task)) __xc_resume(task, request_stop);
  if (task->lock) release(task->lock);
  XSIM_STACK_RETIRE(task->stack);
}

// A task hands the processor back to whoever resumed it last. The ring counts on that being the group's loop,
// so the lead is taken away.
void __xc_offer_calls(Task* task) {
  if (task->root) task->root->leader = 0;
  __xc_resume(task, request_call);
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
    end->direct = 0;
    end->is_near = task && task->is_distributed;
    end->index = i;
    end->server_task = task;
    end->server_home = !task ? nowhere : task->is_distributed ? on_any_thread : this_thread();
    end->held = task ? &task->held : &end->sharers;
    if (end->call) *end->held += one_held;
    if (!task) continue;
    task->has_channels |= end->server;
    end->next = task->served;
    task->served = end;
  }
}

void __xc_bind_clients(Connection** ends, unsigned count, Task* task) {
  for (unsigned i = 0; ends && i < count && (!task || task->group); ++i) {
    Connection* const end = ends[i];
    if (!end) continue;
    end->plain = 0;
    if (end->server_home != on_any_thread) {
      end->direct = 0;
      end->is_near = 0;
    }
    if (task) task->may_block = 1;
    end->client_task = task;
    end->client_home = task ? this_thread() : nowhere;
  }
}

// The task uses these ends on no thread but the one that it is on, so it can run the cases of a server there.
void __xc_keep_clients(Connection** ends, unsigned count, const Task* task) {
  for (unsigned i = 0; ends && i < count && !task->is_distributed; ++i) {
    if (!ends[i] || ends[i]->server_home != this_thread()) continue;
    ends[i]->is_near = 1;
    update_direct(ends[i]);
  }
}

void __xc_block(Task* task, const unsigned* word) {
  task->state = state_blocked;
  task->awaited_word = word;
  __xc_yield(task, 0);
  task->awaited_word = 0;
}
