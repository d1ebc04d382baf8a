// Which stack each thread is on. No instruction says "this is a stack", so the tracker infers the stacks from
// what threads do with sp, and keeps the `StackMap` up to date. It judges nothing: see stack_checker.hpp.
//
//   The program                                 The tracker
//   starts a thread, as `par` does              adds a *home* stack, whose top is the thread's first sp
//   enters an interrupt handler by `kentsp`     moves the thread to its *kernel* stack, whose top is ksp
//   says XSIM_STACK_DECLARE                     adds a *declared* stack, with the bounds that were given
//   does `set sp`, as a coroutine switch does   moves the thread to the stack that holds the new sp, or else
//                                               adds an *undeclared* one there
//
// A guess must not cause a false report. So a stack that may turn out to be none is not `in_use`, and is not
// where any other ends, until its thread makes a frame on it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/inspect/annotations.hpp"
#include "sim/stacks/sp_move.hpp"
#include "sim/stacks/stack_map.hpp"
#include "sim/stacks/stack_room.hpp"

namespace sim {

class StackTracker {
 public:
  // Unless it `follows_sp`, it hears only of threads and annotations. That is enough for backtraces.
  StackTracker(TileView& tile, bool follows_sp);

  void start_thread(const Notice& notice);
  void end_thread(unsigned thread);
  void follow_sp(const Notice& notice);  // sp has left its bounds, or the guard word has been stored to

  // The annotations of <xsim/stack.h>.
  void declare(const Annotation& annotation, Address base, Word bytes, const Notice& notice);
  void link(Address base, StackExtent::Link caller);
  void retire(Address base);
  void resize_heap(StackMap::Heap heap);

  // Whether the end of another thread's stack may have moved since this was last asked.
  bool take_layout_change() { return std::exchange(layout_changed_, false); }

  StackMap& stacks() { return stacks_; }
  const StackMap& stacks() const { return stacks_; }
  Stack* stack_of(unsigned thread) const { return threads_[thread].current; }  // null if it is on none
  Unwinder unwinder(unsigned thread) const;

 private:
  struct ThreadStacks {
    Stack* current = nullptr;
    Stack* home = nullptr;
    Stack* kernel = nullptr;
    Address entry{};
    Cycle last_move = never;
  };

  void move_along(Stack& stack, const Notice& notice, bool by_extsp);
  void leave_finished_frames(Stack& stack);
  void take_into_use(Stack& stack);
  void jump(const Notice& notice);
  void begin_coroutine(Stack& stack, Address sp, Cycle now);
  Stack* destination(unsigned thread, Address sp);
  Stack* land_on_undeclared(Stack& stack, unsigned thread, Address sp);
  void leave(unsigned thread);
  Stack& add(Stack stack);
  bool confine(Stack& stack);
  std::optional<StackRoom> room_in_locals(const Stack& outer, Address top) const;
  void suspend_interrupted(const Notice& notice, const Stack* next);
  void enter_kernel(const Notice& notice);
  Stack& kernel_stack(const Notice& notice);
  Stack* declared_at(Address base);
  void remove(Stack& stack);
  void retire_released(const Stack& stack);
  bool bounds_no_thread(Address base, Address top) const;
  void begin_layout_change();

  TileView& tile_;
  bool follows_sp_;
  SpMoves sp_moves_{tile_};
  StackMap stacks_;
  std::vector<ThreadStacks> threads_;
  bool layout_changed_ = false;
  std::optional<unsigned> switching_;  // a thread whose sp has already left its current stack
};

}  // namespace sim
