// One issue slot, from start to end. This is the timing model: both engines call it, and differ only in how
// they find the next slot and in what they put in front of memory.
#pragma once

#include "sim/core/channel_instructions.hpp"
#include "sim/core/decoded.hpp"
#include "sim/core/fetch.hpp"
#include "sim/core/kernel.hpp"
#include "sim/core/port_instructions.hpp"
#include "sim/core/shared_instructions.hpp"
#include "sim/core/slot.hpp"
#include "sim/core/waiting.hpp"

namespace sim {

// Passes a slot's accesses on to `Ram`, and remembers them for the stack guard and for observers.
template <typename Ram>
struct MemoryStage {
  Ram& ram;
  Address guard;
  std::optional<Slot::Access> access;
  std::optional<Word> old_guard;

  template <typename T>
  bool admits(Address address) const {
    return ram.template admits<T>(address);
  }
  template <typename T>
  bool load(Address address, T& value) {
    access = {address, sizeof(T), false};
    return ram.load(address, value);
  }
  template <typename T>
  bool store(Address address, T value) {
    access = {address, sizeof(T), true};
    if (Word old = 0; address - guard < 4 && ram.load(guard, old)) [[unlikely]] {
      old_guard = old;
    }
    return ram.store(address, value);
  }
};

// Moves pc and the instruction buffer past an instruction that has completed.
[[gnu::always_inline]] inline void retire(Context& t, const Decoded& decoded, Outcome outcome,
                                          unsigned buffer_words) {
  if (outcome.kind == Outcome::Kind::jump) {
    t.buffered = buffered_after_jump(decoded.fetch);
    t.pc = Address{outcome.data};
  } else {
    const Address next = t.pc + decoded.instruction.size;
    t.buffered = buffered_after_step(t.buffered, buffer_words, decoded.fetch, t.pc, next);
    t.pc = next;
  }
  ++t.instructions;
}

// An instruction that may touch memory or move sp, and so may cross the bounds of the thread's stack.
template <typename Ram>
[[gnu::always_inline]] inline Outcome execute_in_bounds(Tile& tile, Thread& t, const Decoded& decoded,
                                                        Ram& ram, Slot& slot) {
  const isa::Instruction& i = decoded.instruction;
  const Address old_sp{t.r[Context::sp]};
  MemoryStage<Ram> stage{ram, t.stack.guard};
  const Outcome outcome = decoded.kind == Decoded::Kind::kernel_access ? execute_kernel_access(i, t, stage)
                                                                       : execute_private(i.op, i, t, stage);
  slot.access = stage.access;
  if (!outcome.completed()) return outcome;

  const Address sp{t.r[Context::sp]};
  if (stage.old_guard && old_sp <= t.stack.guard) [[unlikely]] {
    tile.notices.push_back({Notice::Kind::guard_store, t.number, tile.now, t.pc, old_sp, *stage.old_guard});
  }
  if (sp != old_sp && !t.stack.admits(sp)) [[unlikely]] {
    tile.notices.push_back({Notice::Kind::sp_out_of_bounds, t.number, tile.now, t.pc, old_sp});
  }
  return outcome;
}

template <typename Ram>
[[gnu::always_inline]] inline Outcome execute(Tile& tile, Thread& t, const Decoded& decoded, Ram& ram,
                                              WaitReason resumed, Slot& slot) {
  using enum Decoded::Kind;
  if (decoded.kind == transfer) return execute_transfer(tile, t, decoded.instruction, resumed);
  if (decoded.kind != private_instruction) [[unlikely]] {
    if (decoded.kind == shared_instruction) return execute_shared(tile, t, decoded.instruction, resumed);
    if (decoded.kind == outside_ram) return Outcome::trap(Exception::illegal_pc, raw(t.pc));
    if (decoded.kind == host_call)
      tile.notices.push_back({Notice::Kind::host_call, t.number, tile.now, t.pc});
  }
  return execute_in_bounds(tile, t, decoded, ram, slot);
}

// Gives the slot at `tile.now` to a thread, whose next instruction is `decoded`. Fills in what `slot` says
// about the outcome.
template <typename Ram>
[[gnu::always_inline]] inline void issue(Tile& tile, Thread& t, const Decoded& decoded, Ram& ram,
                                         Slot& slot) {
  tile.pipeline.issue(t.number, tile.now);

  const WaitReason resumed = t.wait.reason;
  const ResourceId awaited = t.wait.resource;
  if (t.wait) {
    slot.kind = Slot::Kind::idle;
    if (tile.now < t.wait.until) return;
    end_wait(tile, t);
  }

  if ((t.sr & (status::eeble | status::ieble)) != 0 && is_interruptible(resumed)) {
    if (const auto resource = pending_event(tile, t)) {
      slot.kind = tile.events[*resource].interrupts ? Slot::Kind::interrupt : Slot::Kind::event;
      slot.resource = *resource;
      take_event(tile, t, *resource);
      if (resumed == WaitReason::port) abandon_port(tile, awaited);
      return;
    }
  }

  if (t.buffered < decoded.words_needed) {
    slot.kind = Slot::Kind::fetch_no_op;
    ++t.buffered;
    ++t.fetch_no_ops;
    return;
  }

  const Address pc = t.pc;
  const Outcome outcome = execute(tile, t, decoded, ram, resumed, slot);
  if (outcome.kind == Outcome::Kind::pause) {
    slot.kind = Slot::Kind::paused;
    t.buffered = buffered_after_step(t.buffered, tile.chip.buffer_words, decoded.fetch, pc, pc);
    return;
  }
  if (outcome.kind == Outcome::Kind::trap) {
    slot.kind = Slot::Kind::trapped;
    raise_exception(tile, t, outcome.exception, outcome.data);
    return;
  }
  slot.kind = Slot::Kind::instruction;
  retire(t, decoded, outcome, tile.chip.buffer_words);
  if (decoded.watched) tile.notices.push_back({Notice::Kind::watched_pc, t.number, tile.now, pc});
}

// As `issue`, and shows the slot to an observer. Returns whether the observer wants to go on.
template <typename Ram>
bool issue_observed(Tile& tile, Thread& t, const Decoded& decoded, Ram& ram, SlotObserver* observer) {
  Slot slot{
      .thread = t.number, .cycle = tile.now, .pc = t.pc, .instruction = decoded.instruction, .before = t.r};
  issue(tile, t, decoded, ram, slot);
  return observer == nullptr || observer->on_slot(tile, slot);
}

}  // namespace sim
