// The marks that threads leave for a follower (sim/core/follower.hpp) while they run ahead.
#pragma once

#include "sim/core/bundle.hpp"
#include "sim/core/follower.hpp"
#include "sim/engine/zeroed_array.hpp"

namespace sim {

class Trail {
 public:
  // It has room for that many marks, so adding one needs no test.
  Trail(const Tile& tile, Follower& follower, std::size_t room)
      : tile_(tile), follower_(follower), notes_(tile.memory.size() / 2), marks_(room), end_(marks_.data()) {}

  Follower& follower() const { return follower_; }

  // Of the instruction at an address in RAM.
  Word note_at(Address pc, bool dual_issue) {
    const Word offset = pc - tile_.memory.base();
    Note& known = notes_[offset / 2];
    Word code = 0;
    std::memcpy(&code, &tile_.memory.bytes()[std::min(offset, tile_.memory.size() - 4)], 4);
    if (!known.is_known || known.code != code || known.dual_issue != dual_issue)
      known = {code, ask(pc, dual_issue), dual_issue, true};
    return known.note;
  }

  void clear() { end_ = marks_.data(); }
  void begin_run(const Context& t) { fetch_no_ops_before_ = t.fetch_no_ops; }
  std::uint16_t fetch_no_ops_in_run(const Context& t) const { return t.fetch_no_ops - fetch_no_ops_before_; }

  void add(Word note, Address pc, const Context& t, unsigned slots_left) {
    Mark& mark = *end_++;
    mark = {note,
            pc,
            t.pc,
            Address{t.r[Context::sp]},
            fetch_no_ops_in_run(t),
            static_cast<std::uint16_t>(slots_left),
            {}};
    std::copy_n(&t.r[Mark::first_preserved], mark.preserved.size(), mark.preserved.begin());
  }

  // Where the next mark goes. Compiled code adds its marks there, and then moves the end past them.
  Mark* end() const { return end_; }
  void set_end(Mark* end) { end_ = end; }

 private:
  // It is kept for as long as the code there is the same.
  struct Note {
    Word code, note;
    bool dual_issue, is_known;
  };

  [[gnu::noinline]] Word ask(Address pc, bool dual_issue) const {
    const Bundle next = dual_issue ? decode_bundle_at(tile_, pc) : Bundle{decode_at(tile_, pc)};
    Slot slot{
        .pc = pc, .size = next.instruction.size, .instruction = next.instruction, .dual_issue = dual_issue};
    if (next.is_pair()) slot.first_of_bundle = next.first.instruction;
    return follower_.note_for(slot);
  }

  const Tile& tile_;
  Follower& follower_;
  ZeroedArray<Note> notes_;  // by halfword
  ZeroedArray<Mark> marks_;
  Mark* end_;
  std::uint64_t fetch_no_ops_before_ = 0;
};

}  // namespace sim
