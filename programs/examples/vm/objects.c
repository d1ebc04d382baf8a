// The machine's objects: pairs and closures. An object's destructor is also its type, and every object that
// is not a pair is a function.
#include <stdlib.h>

#include "vm.h"

typedef struct {
  vm_function function;
  tc_value statics[];
} Closure;

static void destroy_pair(tc_object* object);
static void destroy_closure(tc_object* object);

// Lists, trees and chains of closures can be far deeper than the stack. So objects that die wait in a list,
// linked through the counts that they no longer need.
static void drop(tc_value value, tc_object** dead) {
  if (tc_is_int(value) || --value->references != 0 || !value->destroy) return;
  if (value->destroy != destroy_pair && value->destroy != destroy_closure) {
    value->destroy(value);
    return;
  }
  value->references = (uintptr_t)*dead;
  *dead = value;
}

static void destroy_all(tc_object* dead) {
  while (dead) {
    tc_object* object = dead;
    dead = (tc_object*)(uintptr_t)object->references;
    if (object->destroy == destroy_pair) {
      drop(((vm_pair*)object)->first, &dead);
      drop(((vm_pair*)object)->rest, &dead);
    } else {
      Closure* closure = (Closure*)object;
      for (unsigned i = 0; i < closure->function.code->statics; i++) drop(closure->statics[i], &dead);
    }
    free(object);
  }
}

static void destroy_pair(tc_object* object) { destroy_all(object); }
static void destroy_closure(tc_object* object) { destroy_all(object); }

vm_pair* vm_as_pair(tc_value value) {
  return !tc_is_int(value) && value->destroy == destroy_pair ? (vm_pair*)value : NULL;
}

tc_function* vm_as_function(tc_value value) {
  return !tc_is_int(value) && value->destroy != destroy_pair ? (tc_function*)value : NULL;
}

tc_value vm_new_pair(tc_thread* thread, tc_value first, tc_value rest) {
  vm_pair* pair = malloc(sizeof *pair);
  if (!pair) return tc_abort(thread, "out of memory");
  *pair = (vm_pair){{1, destroy_pair}, tc_retain(first), tc_retain(rest)};
  return &pair->object;
}

tc_value vm_new_closure(tc_thread* thread, tc_value function, unsigned count, const tc_value* captured) {
  const vm_function* model = (vm_function*)vm_as_function(function);
  if (!model || model->function.run != vm_run) return tc_abort(thread, "not an interpreted function");
  const unsigned statics = model->code->statics;
  if (count > statics) return tc_abort(thread, "a closure captures more values than it has statics");

  Closure* closure = malloc(sizeof *closure + statics * sizeof(tc_value));
  if (!closure) return tc_abort(thread, "out of memory");
  closure->function = *model;
  closure->function.function.object = (tc_object){1, destroy_closure};
  closure->function.statics = closure->statics;
  for (unsigned i = 0; i < statics; i++)
    closure->statics[i] = tc_retain(i < count ? captured[i] : model->statics[i]);
  return &closure->function.function.object;
}
