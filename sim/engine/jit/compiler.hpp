// The second tier of running ahead: host code for the locations at which the interpreter keeps arriving, or
// threaded code on a host for which there is no backend.
#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "sim/core/operands.hpp"
#include "sim/engine/ahead/trail.hpp"
#include "sim/engine/jit/backend.hpp"
#include "sim/engine/jit/code_buffer.hpp"
#include "sim/engine/jit/threaded_code.hpp"

namespace sim {

class Compiler {
 public:
  // What compiled code needs to know of one thread. It is kept from run to run, since little of it changes.
  class Entrance {
   public:
    Entrance(Thread& t, Memory& memory, const std::uint8_t* rights)
        : activation_{.registers = &t, .ram = memory.data(), .rights = rights} {}

    const std::uint8_t* rights() const { return activation_.rights; }

   private:
    friend class Compiler;

    Activation activation_;
    // What the activation's pointers were worked out from.
    Address lowest_sp_{}, highest_sp_{};
    Word cp_ = 0, dp_ = 0;
  };

  Compiler(Tile& tile, const DecodeCache& code, bool may_use_host_code);

  // Whether there is code for the thread's next instruction. Asking often enough makes it so.
  bool is_ready_for(const Context& t) {
    const CodeLocation location = locations_.of(t);
    return offsets_[raw(location)] != 0 || (++arrivals_[raw(location)] == threshold_ && compile(location));
  }

  // Runs from a location that is ready, and returns the slots used, which may be none.
  unsigned run(Thread& t, Entrance& entrance, const StackBounds& bounds, UndoLog& log, unsigned budget);

  // Quicker forms of those two, for when there is no trail.
  bool has_host_code_for(const Context& t) const {
    return offsets_[raw(locations_.of(t))] != 0 && enter_ != nullptr;
  }
  unsigned run_host_code(Context& t, Entrance& entrance, const StackBounds& bounds, UndoLog& log,
                         unsigned budget) {
    entrance.activation_.counter = budget << Activation::slot_shift;
    enter(t, entrance, bounds, log);
    return leave(t, entrance.activation_, budget);
  }

  // The word no longer holds the code that it did.
  void forget(Word word);

  // Where code leaves its marks from now on. It may be null.
  void set_trail(Trail* trail);
  // Likewise its counts.
  void set_counts(RunCounts* counts);

 private:
  void number_slots(Block& block);
  void enter(Context& t, Entrance& entrance, const StackBounds& bounds, UndoLog& log);
  bool find_pointers(const Context& t, Entrance& entrance, const StackBounds& bounds) const;
  unsigned leave(Context& t, const Activation& activation, unsigned budget) const;
  bool compile(CodeLocation entry);
  void start_backend();
  std::vector<Word> translate(std::span<const Block> region);
  void start_again();
  void forget_all();

  Tile& tile_;
  const DecodeCache& code_;
  const Address base_;  // of RAM
  CodeLocations locations_;

  ZeroedArray<Word> offsets_;            // by location
  ZeroedArray<std::uint16_t> arrivals_;  // by location
  // By then most paths through the code have been decoded, so a region has few exits.
  std::uint16_t threshold_ = 256;
  std::vector<CodeLocation> compiled_locations_;
  std::vector<bool> is_compiled_;  // by word

  Trail* trail_ = nullptr;
  RunCounts* counts_ = nullptr;
  ThreadedCode threaded_code_;
  bool backend_is_wanted_;
  CodeBuffer buffer_;
  std::unique_ptr<Backend> backend_;
  Backend::EntryFunction enter_ = nullptr;
  std::size_t prologue_size_ = 0;
};

inline void Compiler::enter(Context& t, Entrance& entrance, const StackBounds& bounds, UndoLog& log) {
  Activation& activation = entrance.activation_;
  activation.location = locations_.of(t);
  activation.log_end = log.end();
  // Rotating makes the index of a misaligned sp far out of range.
  activation.sp = as_signed(std::rotr(Address{t.r[Context::sp]} - base_, 2));
  const bool is_as_before = activation.lowest_sp <= activation.sp && activation.sp <= activation.highest_sp &&
                            entrance.lowest_sp_ == bounds.lowest_sp &&
                            entrance.highest_sp_ == bounds.highest_sp && entrance.cp_ == t.r[Context::cp] &&
                            entrance.dp_ == t.r[Context::dp];
  if (is_as_before || find_pointers(t, entrance, bounds)) [[likely]] {
    enter_(&activation);
    t.r[Context::sp] = raw(base_ + 4 * activation.sp);
  } else if (trail_ == nullptr) {  // marks would have the wrong sp
    enter_(&activation);
  }
  log.set_end(activation.log_end);
}

// Returns the slots used.
inline unsigned Compiler::leave(Context& t, const Activation& activation, unsigned budget) const {
  const unsigned slots = budget - (activation.counter >> Activation::slot_shift);
  const unsigned fetch_no_ops = activation.counter & ((1U << Activation::slot_shift) - 1);
  t.pc = locations_.pc(activation.location);
  t.dual_issue = locations_.is_dual(activation.location);
  t.buffered = locations_.buffered(activation.location);
  t.instructions += slots - fetch_no_ops;
  t.fetch_no_ops += fetch_no_ops;
  return slots;
}

}  // namespace sim
