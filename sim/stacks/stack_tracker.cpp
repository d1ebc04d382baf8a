#include "sim/stacks/stack_tracker.hpp"

#include <algorithm>

#include "isa/format/variable_map.hpp"

namespace sim {
namespace {

using Kind = Stack::Kind;

Stack new_stack(Kind kind, Address top, const Notice& notice) {
  Stack stack;
  stack.kind = kind;
  stack.top = stack.sp = top;
  stack.thread = notice.thread;
  stack.set_up_at = notice.pc;
  return stack;
}

}  // namespace

StackTracker::StackTracker(TileView& tile, bool follows_sp)
    : tile_(tile),
      follows_sp_(follows_sp),
      stacks_(tile.program().elf(), tile.memory().base(), tile.program().is_from_vendor()),
      threads_(tile.thread_count()) {
  if (tile.program().elf()) threads_[0].entry = tile.program().elf()->entry();
}

Unwinder StackTracker::unwinder(unsigned thread) const {
  const auto stack_at = [this, thread](Address sp) {
    const Stack* current = threads_[thread].current;
    const bool is_current = current && sp == tile_.sp(thread) && sp <= current->top + 4;
    const Stack* stack = is_current ? current : stacks_.find(sp + 4);
    return stack ? StackExtent(*stack) : StackExtent{};
  };
  return {tile_, stack_at};
}

// Where a new stack ends depends on how full the others are. Their threads may have run ahead, and they move
// sp within their bounds without notice, so each is brought to the present and its sp is read.
void StackTracker::begin_layout_change() {
  if (std::exchange(layout_changed_, true) || !follows_sp_) return;
  tile_.synchronise();
  for (unsigned thread = 0; thread < threads_.size(); ++thread) {
    Stack* stack = threads_[thread].current;
    if (stack && thread != switching_) stack->sp = tile_.next_stack_word(thread);
  }
}

// Whether a declared stack can come and go without moving any thread's bounds. The stacklets of lazy threads
// do so all the time, and a change of layout would undo what every other thread has run ahead.
bool StackTracker::bounds_no_thread(Address base, Address top) const {
  const auto in_heap = [&](Address word) { return stacks_.heap.begin <= word && word < stacks_.heap.end; };
  const auto may_border = [&](const ThreadStacks& thread) {
    const Stack* other = thread.current;
    return other && other->kind != Kind::declared && in_heap(other->top) && other->top >= base;
  };
  return in_heap(base) && in_heap(top) && std::ranges::none_of(threads_, may_border);
}

Stack& StackTracker::add(Stack stack) {
  Stack& added = stacks_.add(std::move(stack));
  confine(added);
  return added;
}

// Ends the stack at the start of its block, row, member or local array. Gives whether it lies in one.
bool StackTracker::confine(Stack& stack) {
  const Program& program = tile_.program();
  const auto& children = program.stack_metadata().children;
  const bool is_in_par = std::ranges::count(children, stack.entry, &isa::StackMetadata::Child::entry) != 0;
  if (!follows_sp_ || (is_in_par && !stack.enclosing.empty())) return false;

  std::optional<StackRoom> room;
  for (const Stack& outer : stacks_.inferred()) {
    if (!room && stack.is_nested_in(outer)) room = room_in_locals(outer, stack.top);
  }
  if (stack.enclosing.empty()) {
    room = stack.array ? room_in_global(program, *stack.array, stack.top)
                       : room_in_heap(tile_, stacks_.heap.end, stack.top);
  }
  if (!room) return false;
  stack.fixed_limit = {Address{(raw(room->floor) + 3) & ~Word{3}}, Stack::Cause::room};
  stack.room = std::move(room->name);
  return true;
}

std::optional<StackRoom> StackTracker::room_in_locals(const Stack& outer, Address top) const {
  constexpr std::size_t most_frames = 64;
  if (top <= outer.sp || top > outer.top || tile_.program().variables().functions.empty())
    return std::nullopt;
  const ThreadView now = tile_.thread(outer.thread);
  const bool is_running = threads_[outer.thread].current == &outer && now.sp() == outer.sp;
  if (!is_running && outer.left_as.sp() != outer.sp) return std::nullopt;
  Unwinder within{tile_, [&](Address) { return StackExtent(outer); }};
  return room_in_frames(tile_.program(), within.unwind(is_running ? now : outer.left_as, most_frames), top);
}

void StackTracker::start_thread(const Notice& notice) {
  end_thread(notice.thread);
  const ThreadView child = tile_.thread(notice.thread);
  ThreadStacks& own = threads_[notice.thread];
  own.entry = child.pc;
  // Assembly may start a thread that needs no stack, or that sets sp itself.
  if (!tile_.memory().contains(child.sp())) return;

  // A runtime has declared a stack, and starts a worker on it.
  if (Stack* declared = stacks_.declared_from(child.sp()); declared && declared->top == child.sp()) {
    declared->thread = notice.thread;
    declared->sp = child.sp();
    declared->entry = child.pc;
    own.current = declared;
    return;
  }

  Stack stack = new_stack(Kind::home, child.sp(), notice);
  stack.entry = child.pc;
  const auto starts_there = [&](const Stack& other) {
    return other.top == child.sp() || other.sp == child.sp();
  };
  const bool shared = std::ranges::any_of(stacks_.inferred(), starts_there);
  const isa::Instruction first = tile_.instruction_at(child.pc);
  if (child.sp() == tile_.sp(notice.parent) && first.op == isa::Op::extsp) {
    // XMOS's older compilers start a child on its master's sp, and its first instruction moves it.
    stack.top = stack.sp = child.sp() - 4 * first.imm;
  } else if (shared || !notice.fresh_sp) {
    // A child that needs no stack may be given the same sp as its sibling, or keep that of an earlier thread.
    stack.in_use = false;
    stack.may_slide = shared;
  }
  own.current = own.home = &add(std::move(stack));
  // An sp just past an array is a mistake only if the thread stores there before it moves down.
  if (stacks_.starts_past_its_array(*own.home)) own.home->in_use = false;
}

void StackTracker::end_thread(unsigned thread) {
  begin_layout_change();
  threads_[thread].current = nullptr;
  for (auto stack = stacks_.inferred().begin(); stack != stacks_.inferred().end();) {
    Stack& candidate = *stack++;
    if (candidate.thread == thread) remove(candidate);
  }
}

void StackTracker::follow_sp(const Notice& notice) {
  ThreadStacks& own = threads_[notice.thread];
  // One `entsp` may both store to the guard word and take sp out of bounds.
  if (std::exchange(own.last_move, notice.cycle) == notice.cycle) return;
  const SpMove move = sp_moves_.classify(notice.pc);
  if (move == SpMove::to_kernel) {
    enter_kernel(notice);
  } else if (move == SpMove::from_kernel) {
    // `krestsp` also sets ksp, and start-up code uses it for that alone, so it tells where the kernel stack
    // is.
    jump(notice);
    kernel_stack(notice);
  } else if (own.current && (move != SpMove::jump || notice.kind == Notice::Kind::guard_store)) {
    move_along(*own.current, notice, move == SpMove::extension);
  } else {
    jump(notice);
  }
}

// The thread has made or released a frame.
void StackTracker::move_along(Stack& stack, const Notice& notice, bool by_extsp) {
  stack.sp = tile_.next_stack_word(notice.thread);
  if (static_cast<SignedWord>(stack.sp - stack.top) > 0) {
    // sp has risen above the top. If that top is certain, the thread has left, as when the oldest function on
    // a stacklet returns.
    if (stack.kind != Kind::undeclared || !tile_.memory().contains(stack.sp)) return jump(notice);
    // Otherwise it was a guess. A coroutine library puts a first frame on a new stack and switches to below
    // it, so the real top shows only when that frame is released.
    begin_layout_change();
    stack.top = stack.sp;
    leave_finished_frames(stack);
  } else if (!stack.in_use) {
    // `extsp` stores nothing. Children that were all given one sp use it to move down to their own stacks,
    // and assembly that starts just past its array uses it to get in.
    if (by_extsp && (stack.may_slide || stacks_.starts_past_its_array(stack))) {
      stacks_.move_top(stack, stack.may_slide ? stack.sp : stack.top - 4);
      confine(stack);
    }
    take_into_use(stack);
  }
  retire_released(stack);
}

// The stack seemed to lie in a local array of a suspended coroutine. If its top turns out to be outside that,
// the coroutine had finished, and this one has been given its memory.
void StackTracker::leave_finished_frames(Stack& stack) {
  const auto has_finished = [&](const Stack& outer) {
    return outer.is_suspended && stack.is_nested_in(outer) && !room_in_locals(outer, stack.top);
  };
  if (stack.enclosing.empty() || std::ranges::none_of(stacks_.inferred(), has_finished)) return;
  stack.enclosing.clear();
  stacks_.move_top(stack, stack.top);
  confine(stack);
}

void StackTracker::take_into_use(Stack& stack) {
  begin_layout_change();
  for (Stack& other : stacks_.inferred()) {
    // Of two children that were given the same sp, the first to make a frame has the stack.
    if (other.top == stack.top && other.sp == other.top) other.in_use = false;
  }
  stack.in_use = true;
  stack.may_slide = false;
  // Nobody starts thread 0: its start-up code sets sp. So a thread's first stack is its home, however it
  // came.
  ThreadStacks& own = threads_[stack.thread];
  if (stack.kind == Kind::undeclared && !own.home) {
    stack.kind = Kind::home;
    stack.entry = own.entry;
    own.home = &stack;
  }
}

// The thread has loaded sp with an address, as a switch of coroutines or `longjmp` does.
void StackTracker::jump(const Notice& notice) {
  ThreadStacks& own = threads_[notice.thread];
  const Address sp = tile_.next_stack_word(notice.thread);
  if (own.current) own.current->sp = notice.old_sp;
  if (own.current && own.current->kind != Kind::declared) {
    ThreadView& before = own.current->left_as = tile_.thread(notice.thread);
    before.pc = notice.pc;
    before.registers[abi_of(before.isa).sp] = raw(notice.old_sp);
    own.current->left_at = notice.cycle;
  }
  switching_ = notice.thread;
  Stack* target = destination(notice.thread, sp);
  switching_.reset();
  if (own.current && own.current == own.kernel) suspend_interrupted(notice, target);
  if (target != own.current) leave(notice.thread);
  // A coroutine runs for the first time, and its library declares nothing.
  if (!target && tile_.memory().contains(sp)) {
    begin_layout_change();
    Stack stack = new_stack(Kind::undeclared, sp, notice);
    stack.in_use = false;
    target = &add(std::move(stack));
  }
  if (target && target->kind == Kind::undeclared && !(target->is_suspended && target->sp == sp) &&
      !target->in_use)
    begin_coroutine(*target, sp, notice.cycle);
  own.current = target;
  if (!target) return;
  target->sp = sp;
  target->thread = notice.thread;
  target->is_suspended = false;
  retire_released(*target);
}

// A program may prepare all its coroutines before it runs any, by storing each one's function where a switch
// will take it for a return address. So the stack may have been there for longer than we have known.
void StackTracker::begin_coroutine(Stack& stack, Address sp, Cycle now) {
  constexpr Word first_frame_bytes = 128, largest_stack = 1 << 14;
  stack.there_since = now;
  for (Stack& other : stacks_.inferred()) {
    if (other.next_prepared - sp > first_frame_bytes) continue;
    if (std::exchange(other.next_prepared, Address{}) != Address{} && &other != &stack)
      stack.there_since = std::min(stack.there_since, other.left_at - 1);
  }

  Address end = stack.array ? stack.array->address() + stack.array->size : stacks_.heap.end;
  end = std::min(end, sp + largest_stack);
  for (const Stack& other : stacks_.inferred()) {
    if (other.top > stack.top) end = std::min(end, other.sp);
  }
  stack.next_prepared = {};
  for (Address word = std::max(stack.top, sp) + first_frame_bytes; word < end; word += 4) {
    const Address value{tile_.memory().word(word).value_or(0)};
    if (!tile_.memory().contains(value) || tile_.program().function_start(value) != value) continue;
    stack.next_prepared = word;
    break;
  }
}

// The known stack that a thread is on if it jumps to that sp, or null.
Stack* StackTracker::destination(unsigned thread, Address sp) {
  // A handler goes back to the task that it interrupted, whatever finished tasks once had that memory.
  const bool is_in_kernel = threads_[thread].kernel && threads_[thread].current == threads_[thread].kernel;
  for (Stack& stack : stacks_.inferred()) {
    if (is_in_kernel && stack.kind == Kind::undeclared && stack.in_use && stack.thread == thread &&
        stack.sp == sp)
      return &stack;
  }
  // A declared stack may pass from thread to thread, as a stolen stacklet does. Any other is one thread's: a
  // child that points its own sp into its parent's frame begins a new stack there.
  Stack* found = stacks_.find(sp, false);
  // A kernel stack may lie in a frame of the thread, which then goes on below it.
  Stack* home = threads_[thread].home;
  const bool is_in_frame = found && found->kind == Kind::kernel && home && found->top <= home->top;
  if (is_in_frame && (!found->in_use || (sp <= home->sp && home->sp < found->top))) found = nullptr;
  if (found && found->kind == Kind::declared) return found;
  if (Stack* resumed = stacks_.suspended_at(sp)) return land_on_undeclared(*resumed, thread, sp);
  if (found && found->thread == thread) {
    // A coroutine's stack may be a local array of its scheduler.
    if (room_in_locals(*found, sp)) return nullptr;
    return found->kind == Kind::undeclared ? land_on_undeclared(*found, thread, sp) : found;
  }

  // When a stack is exactly full, sp is on the word below it, which `find` gives to the neighbour.
  const auto reaches = [&](const Stack* stack) {
    return stack && sp <= stack->top && sp + 4 >= stacks_.limit(*stack).floor;
  };
  // A scheduler comes back to its own stack. The word below counts only if that is where it left off, since
  // it is also the first sp of a coroutine in the next array.
  if (reaches(home) && (sp >= stacks_.limit(*home).floor || sp == home->sp)) return home;
  // A thread resumes a stacklet or a declared coroutine that is full.
  Stack* declared = stacks_.declared_from(sp);
  return reaches(declared) ? declared : nullptr;
}

// We were never told what this memory is for, so the program may since have put it to another use.
Stack* StackTracker::land_on_undeclared(Stack& stack, unsigned thread, Address sp) {
  const bool is_resumed = stack.is_suspended && sp == stack.sp;
  if (is_resumed && stack.enclosing.empty()) return &stack;

  // There is no frame to go back to below sp, so this is a second stack in the same array.
  const bool is_below = sp < stack.sp;
  if (is_below && (stack.in_use || (stack.is_suspended && !stack.trespass))) return nullptr;
  if (!is_below && (is_resumed || !stack.trespass)) {
    begin_layout_change();
    const bool was_in_frame = !stack.enclosing.empty() && !stack.room.empty();
    stacks_.move_top(stack, stack.top);
    if (confine(stack) ? sp + 4 >= stack.fixed_limit.floor : !was_in_frame) return &stack;
  }
  remove(stack);
  return destination(thread, sp);
}

// What a thread leaves behind is the end of other stacks only if it is sure to be needed again.
void StackTracker::leave(unsigned thread) {
  Stack* stack = std::exchange(threads_[thread].current, nullptr);
  if (!stack || stack->kind == Kind::declared) return;
  // sp only passed through, as when assembly uses it to hold an address.
  if (stack->kind == Kind::undeclared && !stack->in_use) return remove(*stack);

  // A coroutine may have finished, and nothing will say so.
  const bool may_be_finished = stack->kind == Kind::undeclared;
  // The thread's first act was to move to a stack of its own.
  const bool was_never_used = stack->kind == Kind::home && stack->sp == stack->top;
  // Start-up code may put the kernel stack in memory that is otherwise the thread's, for fatal exceptions.
  const bool is_borrowed = stack->kind == Kind::kernel && !stack->array;
  if (may_be_finished || was_never_used || is_borrowed) {
    begin_layout_change();
    stack->in_use = false;
    stack->is_suspended = may_be_finished && stack->sp < stack->top;
  }
}

// An RTOS leaves its kernel for another task than the one that was interrupted. That one may go on later, on
// any thread, or may have been deleted.
void StackTracker::suspend_interrupted(const Notice& notice, const Stack* next) {
  for (Stack& stack : stacks_.inferred()) {
    if (stack.kind != Kind::undeclared || !stack.in_use || stack.thread != notice.thread || &stack == next)
      continue;
    begin_layout_change();
    stack.in_use = false;
    stack.is_suspended = true;
    stack.left_at = notice.cycle;
  }
}

void StackTracker::enter_kernel(const Notice& notice) {
  ThreadStacks& own = threads_[notice.thread];
  const Thread& thread = tile_.tile().threads[notice.thread];
  const Address old_sp{tile_.memory().word(Address{thread.ksp}).value_or(0)};  // as `kentsp` saved it
  if (Stack* stack = std::exchange(own.current, nullptr)) stack->sp = old_sp;
  Stack& stack = kernel_stack(notice);
  stack.link = {old_sp, Address{thread.spc}};
  stack.sp = tile_.sp(notice.thread);
  own.current = &stack;
  if (!stack.in_use) take_into_use(stack);
}

// The stack whose top is at ksp. One that has an array to itself is sure to be a stack before it is used.
Stack& StackTracker::kernel_stack(const Notice& notice) {
  ThreadStacks& own = threads_[notice.thread];
  const Address top{tile_.tile().threads[notice.thread].ksp};
  if (own.kernel && own.kernel->top == top) return *own.kernel;
  begin_layout_change();
  if (own.kernel) remove(*own.kernel);
  own.kernel = &add(new_stack(Kind::kernel, top, notice));
  own.kernel->in_use = own.kernel->array != nullptr;
  return *own.kernel;
}

void StackTracker::declare(const Annotation& annotation, Address base, Word bytes, const Notice& notice) {
  if (bytes < 4 || !tile_.memory().contains(base, bytes)) return;
  const Address top{raw(base + bytes - 4) & ~Word{3}};
  if (!bounds_no_thread(base, top)) begin_layout_change();
  // A program may reuse memory and never retire the stacks that were there.
  for (Stack* old = nullptr; (old = stacks_.declared_from(base)) && old->fixed_limit.floor <= top;)
    remove(*old);

  Stack declaration = new_stack(Kind::declared, top, notice);
  declaration.name = annotation.name;
  declaration.advice = annotation.advice;
  Stack& stack = stacks_.declare(std::move(declaration), base);

  // A thread may declare the memory that it is already running on.
  const Address sp = tile_.next_stack_word(notice.thread);
  if (sp < base || sp > top) return;
  if (Stack* before = threads_[notice.thread].current) before->sp = std::min(before->top, top);
  leave(notice.thread);
  threads_[notice.thread].current = &stack;
  stack.sp = sp;
}

// The stack's floor is its base rounded up to a word.
Stack* StackTracker::declared_at(Address base) {
  Stack* stack = stacks_.declared_from(base);
  return stack && base + 3 >= stack->fixed_limit.floor ? stack : nullptr;
}

void StackTracker::link(Address base, StackExtent::Link caller) {
  if (Stack* stack = declared_at(base)) stack->link = caller;
}

void StackTracker::retire(Address base) {
  if (Stack* stack = declared_at(base)) remove(*stack);
}

void StackTracker::resize_heap(StackMap::Heap heap) {
  begin_layout_change();
  stacks_.heap = heap;
  stacks_.heap_peak = std::max(stacks_.heap_peak, heap.end - heap.begin);
}

void StackTracker::remove(Stack& stack) {
  const bool is_unnoticed = stack.kind == Kind::declared &&
                            bounds_no_thread(stack.fixed_limit.floor, stack.top) &&
                            std::ranges::count(threads_, &stack, &ThreadStacks::current) == 0;
  if (stack.in_use && !is_unnoticed) begin_layout_change();
  for (ThreadStacks& thread : threads_) {
    for (Stack** pointer : {&thread.current, &thread.home, &thread.kernel}) {
      if (*pointer == &stack) *pointer = nullptr;
    }
  }
  stacks_.remove(stack);
}

// A stack that was declared in a local array goes when the array's function returns.
void StackTracker::retire_released(const Stack& stack) {
  if (stack.kind == Kind::declared || stacks_.declared().empty()) return;
  const Address floor = stacks_.limit(stack).floor;
  for (Stack* nested = nullptr; (nested = stacks_.declared_from(floor)) && nested->top <= stack.sp;)
    remove(*nested);
}

}  // namespace sim
