#include "sim/inspect/backtrace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/format/xc_names.hpp"
#include "isa/text.hpp"
#include "isa/xcore/bundle.hpp"

namespace sim {
namespace {

// Walks outwards from one frame to the next.
class Cursor {
 public:
  Cursor(const Unwinder& unwinder, const ThreadView& thread)
      : unwinder_(unwinder),
        program_(unwinder.tile.program()),
        interrupted_at_(thread.interrupted_at),
        stack_(unwinder.stack_at(thread.sp())),
        frame_{thread.pc, thread.sp()},
        registers_(thread.registers) {
    // A jump to nowhere leaves only lr to go by.
    lost_ = !program_.function_start(frame_.pc);
    measure();
  }

  const Frame& frame() const { return frame_; }
  const std::array<Word, 32>& registers() const { return registers_; }

  bool step() {
    if (!shape_) return false;
    const bool oldest = frame_.base >= stack_.top;
    const auto caller = restore_registers();
    if (shape_->is_handler && interrupted_at_) {
      const Address sp = oldest && stack_.link ? stack_.link->sp : frame_.base;
      return go_to(*std::exchange(interrupted_at_, std::nullopt), sp, Frame::Arrival::interrupt);
    }
    // A frame that has saved sp returns to another stack.
    if (const Address sp{registers_[abi().sp]}; caller && sp != frame_.sp)
      return program_.follows_call(*caller) && go_to(*caller - 1, sp, Frame::Arrival::link);
    // The function that switched to this stack has its frame on the other.
    if (caller && !(oldest && (is_entry() || is_linked_to(*caller - 1))) && program_.follows_call(*caller) &&
        makes_progress()) {
      return go_to(*caller - 1, frame_.base, Frame::Arrival::call);
    }
    if (!stack_.link || !program_.function_start(stack_.link->pc - 1)) return false;
    const Address pc = stack_.link->pc;
    return go_to(program_.follows_call(pc) ? pc - 1 : pc, stack_.link->sp, Frame::Arrival::link);
  }

 private:
  const isa::Abi& abi() const { return abi_of(program_.isa_at(frame_.pc)); }

  void measure() {
    shape_ = program_.frame_at(frame_.pc, stack_.entry);
    if (!shape_ && std::exchange(lost_, false)) shape_ = FrameShape{isa::FrameRule{abi().sp}};
    registers_[abi().sp] = raw(frame_.sp);
    frame_.base = frame_.sp;
    if (!shape_) return;
    if (shape_->rule) {
      const Address base{registers_[shape_->rule->base_register % 32] + shape_->rule->base_offset};
      const bool is_sane =
          static_cast<SignedWord>(base - frame_.sp) >= 0 && base <= unwinder_.tile.memory().end();
      frame_.base = is_sane ? base : frame_.sp;
      if (!is_sane) shape_.reset();
      // A function that moved sp to another stack, and then made a call, has its frame where it was before.
      const bool has_moved = is_sane && !is_running_ && frame_.sp <= stack_.top && frame_.base > stack_.top &&
                             frame_.base - stack_.top > 4 && shape_->rule->base_register != abi().sp;
      if (has_moved) {
        frame_.sp = base - shape_->rule->base_offset;
        registers_[abi().sp] = raw(frame_.sp);
        stack_ = unwinder_.stack_at(frame_.sp);
      }
    } else if ((shape_->is_handler || is_entry()) && frame_.sp < stack_.top &&
               stack_.top != StackExtent{}.top) {
      frame_.base = stack_.top;  // it set this stack up itself
    }
  }

  bool is_entry() const {
    return program_.function_start(stack_.entry) == program_.function_start(frame_.pc);
  }

  bool is_linked_to(Address pc) const {
    return stack_.link && program_.function_start(stack_.link->pc - 1) == program_.function_start(pc);
  }

  // Only the newest frame, or one that was interrupted, can be without a frame and still have a caller.
  bool makes_progress() const { return frame_.base != frame_.sp || is_running_; }

  std::optional<Address> restore_registers() {
    if (!shape_->rule) return std::nullopt;
    bool knows_link = is_running_;  // a call overwrites the link register
    for (const auto& [reg, offset] : shape_->rule->saved) {
      if (reg == abi().link && is_running_ && shape_->link_is_live) continue;
      const Address slot = frame_.base + offset;
      const auto& original = unwinder_.original;
      const auto value =
          original && original->first == slot ? original->second : unwinder_.tile.memory().word(slot);
      if (!value) return std::nullopt;
      registers_[reg] = *value;
      knows_link |= reg == abi().link;
    }
    return shape_->has_caller && knows_link ? std::optional(isa::return_address(registers_[abi().link]))
                                            : std::nullopt;
  }

  bool go_to(Address pc, Address sp, Frame::Arrival arrival) {
    if (arrival != Frame::Arrival::call && sp != frame_.base) stack_ = unwinder_.stack_at(sp);
    is_running_ = arrival == Frame::Arrival::interrupt;
    frame_.pc = pc;
    frame_.sp = sp;
    frame_.arrival = arrival;
    measure();
    return true;
  }

  const Unwinder& unwinder_;
  const Program& program_;
  std::optional<Address> interrupted_at_;
  StackExtent stack_;
  Frame frame_;
  std::array<Word, 32> registers_;
  std::optional<FrameShape> shape_;
  bool is_running_ = true;
  bool lost_ = false;
};

// How many times the `period` frames from `first` on come in a row.
std::size_t repeats(const std::vector<FoldedFrame>& frames, const std::vector<Address>& functions,
                    std::size_t first, std::size_t period) {
  std::size_t end = first + period;
  while (end < frames.size() && functions[end] == functions[end - period] &&
         frames[end].words == frames[end - period].words &&
         frames[end].arrival == frames[end - period].arrival) {
    ++end;
  }
  return (end - first) / period;
}

bool makes_room(const Program& program, Address pc) {
  const isa::ElfSymbol* function = program.elf() ? program.elf()->function_at(pc) : nullptr;
  return function && isa::is_xc_frame_routine(function->name);
}

std::string_view remark(const FoldedFrame& frame) {
  if (frame.arrival == Frame::Arrival::interrupt) return "  (interrupted)";
  return frame.arrival == Frame::Arrival::link ? "  (on another stack)" : "";
}

// Of calls that were inlined into each other, the first is the one that the source shows. But a case of an XC
// task is in another task altogether, so the last of those is named instead.
std::string inlined_text(const Program& program, Address pc) {
  const std::vector<isa::InlinedCall> calls = program.inlined_at(pc);
  if (calls.empty()) return "";
  std::size_t shown = calls.size() - 1;
  while (shown > 0 && !isa::is_xc_case(calls[shown].function)) --shown;
  const auto source = shown + 1 < calls.size() ? calls[shown + 1].site : program.line_at(pc);
  return fmt::format("  (in {}{})", isa::printable(isa::xc_source_name(calls[shown].function)),
                     source ? ", " + place_text(*source) : "");
}

}  // namespace

Backtrace Unwinder::unwind(const ThreadView& thread, std::size_t limit) const {
  Cursor cursor(*this, thread);
  Backtrace frames;
  do {
    frames.push_back(cursor.frame());
  } while (frames.size() < limit && cursor.step());
  return frames;
}

std::vector<FrameState> Unwinder::unwind_with_registers(const ThreadView& thread, std::size_t limit) const {
  Cursor cursor(*this, thread);
  std::vector<FrameState> frames;
  do {
    frames.push_back({cursor.frame(), cursor.registers()});
  } while (frames.size() < limit && cursor.step());
  return frames;
}

std::vector<FoldedFrame> fold(const Program& program, const Backtrace& frames, Folding folding) {
  constexpr std::size_t longest_period = 8;
  const bool is_whole = folding == Folding::whole;
  bool in_main = false;
  bool follows_routine = false;
  std::vector<FoldedFrame> plain;
  std::vector<Address> functions;
  Word hidden_words = 0;
  for (const Frame& frame : frames) {
    if (!is_whole && &frame != &frames.back() && isa::is_xc_plumbing(program.function_name(frame.pc))) {
      hidden_words += frame.words();
      continue;
    }
    // An XC function that makes room for its tasks is three frames: itself, a routine, and the rest of
    // itself. The newest has the line that it has reached.
    const bool is_routine = !is_whole && !plain.empty() && makes_room(program, frame.pc);
    if (std::exchange(follows_routine, is_routine) || is_routine) {
      plain.back().words += frame.words();
      continue;
    }
    const Address function = program.function_start(frame.pc).value_or(frame.pc);
    const bool is_main = program.function_name(frame.pc) == "main";  // which may have code for two cores
    if (std::exchange(in_main, is_main) && !is_main && !is_whole) break;
    plain.push_back({"", frame.pc, frame.words() + std::exchange(hidden_words, 0), 1, frame.arrival});
    functions.push_back(function);
  }

  std::vector<FoldedFrame> folded;
  for (std::size_t at = 0; at < plain.size();) {
    std::size_t period = 1, count = 1;
    for (std::size_t tried = 1; (at > 0 || is_whole) && count == 1 && tried <= longest_period; ++tried) {
      if (const std::size_t found = repeats(plain, functions, at, tried); found > 1)
        period = tried, count = found;
    }
    for (std::size_t i = at; i < at + period; ++i) {
      folded.push_back(plain[i]);
      folded.back().function = program.function_name(plain[i].pc);
      folded.back().repeats = count;
    }
    at += period * count;
  }
  return folded;
}

std::string backtrace_text(const Program& program, const Backtrace& frames) {
  constexpr std::size_t shown_at_each_end = 25;
  const std::vector<FoldedFrame> folded = fold(program, frames);
  std::size_t name_width = 0, place_width = 0;
  for (const FoldedFrame& frame : folded) {
    name_width = std::max(name_width, frame.function.size());
    place_width = std::max(place_width, program.place(frame.pc).size());
  }

  std::string text;
  for (std::size_t i = 0; i < folded.size(); ++i) {
    if (i == shown_at_each_end && folded.size() > 2 * shown_at_each_end) {
      text += fmt::format("    ... {} more\n", folded.size() - 2 * shown_at_each_end);
      i = folded.size() - shown_at_each_end;
    }
    const FoldedFrame& frame = folded[i];
    text += fmt::format("    #{} {:{}}  {:{}}  {}", i, frame.function, name_width, program.place(frame.pc),
                        place_width, isa::count_of(frame.words, "word"));
    if (frame.repeats > 1) text += fmt::format("  x {} (recursion)", frame.repeats);
    text += fmt::format("{}{}\n", inlined_text(program, frame.pc), remark(frame));
  }
  if (frames.size() == Unwinder::max_frames) text += "    ... older frames are not shown\n";
  return text;
}

}  // namespace sim
