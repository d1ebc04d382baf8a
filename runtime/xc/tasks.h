// What the runtime's files for interfaces and tasks share.
#ifndef XC_TASKS_H
#define XC_TASKS_H

#include "channels.h"

typedef struct Call Call;
typedef struct Connection Connection;
typedef struct Group Group;
typedef struct Task Task;

// clang-format off
#define XC_RECORD(name) struct name {
#define XC_FIELD(record, type, field) type field;
#define XC_END(record) };
#define XC_CONSTANT(name, value) enum { name = value };
// clang-format on
#include "isa/format/xc_records.def"

enum { nowhere = 0, on_any_thread = 0xff };

// What a held call adds to its count. No array is that long.
enum { one_held = 1 << 20 };

static inline unsigned this_thread(void) { return __builtin_getid() + 1; }

// `__xc_resume` runs a task until that calls one of the other three, whose value it returns. That call
// returns in its turn when the task is next resumed, and gives the request. They are in coroutines.S.
int __xc_resume(Task* task, int request);
int __xc_yield(Task* task, int value);
int __xc_idle(Task* task);
int __xc_enabled(Task* task, int end_number);

// Lets direct calls reach the task's variables, or with null stops them.
void __xc_share_variables(Task* task, const void* variables);

// Has an idle task look at the calls that it holds.
void __xc_offer_calls(Task* task);

// Makes the task one of the group.
void __xc_combine(Group* group, Task* task);

// Some task of the group may now be able to go on.
static inline void stir(Group* root) {
  root->has_ready_tasks = 1;
  root->leader = 0;
}

// Let the other tasks of the group run, until the word is 0 or until the call has a token on that channel
// end.
void __xc_block(Task* task, const unsigned* word);
void __xc_await(Task* task, const Call* call, Resource end);

static inline int can_take_calls(const Task* task) {
  return task->state <= state_idle && !task->awaited_word;
}

static inline void lock(Resource id) {
  if (id) __asm__ volatile("in r11, res[%0]" : : "r"(id) : "r11", "memory");
}

static inline void unlock(Resource id) {
  if (id) __asm__ volatile("out res[%0], %0" : : "r"(id) : "memory");
}

#endif
