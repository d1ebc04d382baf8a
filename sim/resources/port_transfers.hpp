// What a port does for each instruction that moves data or asks for it, and at each edge of its clock.
// port.hpp has a worked example.
#pragma once

#include <utility>

#include "sim/resources/port.hpp"

namespace sim {

inline void Port::listen(bool on) {
  listening = on;
  if (!on) return;
  refresh();
  if (!held && has_input()) hold();
}

inline void Port::refresh() {
  ignores_event = false;
  if (!held || !held_for_event) return;
  held = false;
  if (count >= limit) move_to_transfer();
  if (listening && has_input()) hold();
}

// The thread needs some cycles to wake, and must then get the sample that woke it.
inline void Port::hold() {
  held = true;
  held_for_event = !buffered && awaited == Awaited::nothing;
  input_timestamp_unread = false;
}

inline Misuse Port::check_partial_word(Word bits) const {
  if (!buffered) return Misuse::partial_word_without_buffer;
  return bits >= width && bits <= transfer_width && bits % width == 0 ? Misuse::none
                                                                      : Misuse::bad_partial_word;
}

// In `p :> x @ t` the port goes on sampling after the input, but the timestamp belongs to that input. Long
// after its last input, a port that takes every sample gives the count of the latest, so a program can use it
// as a clock.
inline std::uint16_t Port::take_timestamp() {
  constexpr std::uint16_t counts_after_input = 32;
  const bool has_moved_on = !buffered && condition == Condition::none &&
                            static_cast<std::uint16_t>(timestamp - input_timestamp) > counts_after_input;
  return std::exchange(input_timestamp_unread, false) && !has_moved_on ? input_timestamp : timestamp;
}

inline PortResult Port::execute(PortOp op, Word operand, Word bits) {
  if (op != PortOp::getts && op != PortOp::getd) awaited = Awaited::nothing;
  if (op == PortOp::setpsc || op == PortOp::inpw || op == PortOp::outpw) {
    const Misuse misuse = check_partial_word(op == PortOp::setpsc ? operand : bits);
    if (misuse != Misuse::none) return PortResult::refused(misuse);
  }
  switch (op) {
    case PortOp::setc: return set_mode(Control{operand});
    case PortOp::setd: compare_with(condition, operand & mask()); return done;
    case PortOp::getd: return PortResult::done(comparand);
    case PortOp::settw: return set_transfer_width(operand);
    case PortOp::clrpt: timed = false; return done;
    case PortOp::in: return input();
    case PortOp::endin: return end_input();
    case PortOp::out: return put(operand, limit);
    case PortOp::outpw: return put(operand, bits / width);
    case PortOp::syncr: return output && (full || count != 0) ? await(Awaited::drain) : done;

    // These two apply to the next output, so they wait until the last has left the transfer register.
    case PortOp::setpsc:
      if (output && full) return await(Awaited::room);
      limit = operand / width;
      return done;
    case PortOp::setpt:
      if (output && full) return await(Awaited::room);
      time = operand;
      timed = true;
      held = false;
      return done;

    case PortOp::getts: return PortResult::done(take_timestamp());

    // An `inpw` that has paused is executed again, and must not then shorten the following word as well.
    case PortOp::inpw:
      if (!has_input()) limit = bits / width;
      return input();

    case PortOp::inshr: {
      PortResult result = input();
      result.value = shift_down(operand, transfer_width) | result.value << (32 - transfer_width);
      return result;
    }
    case PortOp::outshr: {
      PortResult result = put(operand, limit);
      result.value = shift_down(operand, transfer_width);
      return result;
    }
    default: return PortResult::refused(Misuse::no_such_operation);
  }
}

inline PortResult Port::set_mode(Control control) {
  using enum Control;
  switch (control) {
    case cond_none: compare_with(Condition::none, comparand); return done;
    case cond_eq: compare_with(Condition::equal, comparand); return done;
    case cond_neq: compare_with(Condition::not_equal, comparand); return done;
    case run_clrbuf: clear_buffer(); return done;
    default: return configure(control);
  }
}

// An output that has not reached the pins is forgotten whole: its length, and that it would have turned the
// port round. What is on the pins stays there.
inline void Port::clear_buffer() {
  if (output && full) limit = entries();
  output = driving;
  full = held = ready_out = false;
  count = 0;
}

// A sample that was held for one condition does not answer another, as when a loop waits for each new level.
inline void Port::compare_with(Condition new_condition, Word new_comparand) {
  const bool changed = new_condition != condition || new_comparand != comparand;
  if (changed && (!buffered || new_condition != Condition::none)) held = false;
  condition = new_condition;
  comparand = new_comparand;
}

inline PortResult Port::await(Awaited what) {
  awaited = what;
  return PortResult::wait();
}

inline PortResult Port::input() {
  if (role != Role::data) return done;
  refresh();
  if (!has_input()) return await(Awaited::input);
  const Word value = transfer;
  input_timestamp = timestamp;
  input_timestamp_unread = true;
  full = held = false;
  if (count >= limit) move_to_transfer();
  return PortResult::done(value);
}

// Gives the number of bits that are left, and lets the last of them be input as a short word.
inline PortResult Port::end_input() {
  if (output || !buffered) return PortResult::refused(Misuse::endin_without_buffered_input);
  const Word bits = (full ? transfer_width : 0) + count * width;
  if (!full) {
    move_to_transfer();
  } else if (count != 0) {
    limit = count;
  }
  return PortResult::done(bits);
}

inline PortResult Port::put(Word value, unsigned values) {
  if (role != Role::data) return done;
  if (output && full) return await(Awaited::room);
  if (!output) count = 0;
  output = full = true;
  ignores_event = listening;
  held = input_timestamp_unread = false;
  transfer = value;
  limit = values;
  return done;
}

// One count of the port lasts from a falling edge to the next. Its sample is taken at the rising edge in the
// middle, or with `samples_on_fall` at the falling edge that ends it:
//
//   clock             |___|"""|___|"""|
//   counter           |  10   |  11   |
//   on the rise          10      11
//   on the fall              10      11
inline void Port::clock_edge(bool rising, Word pins, bool ready_pin) {
  const bool samples = rising != samples_on_fall;
  if (samples && !output) {
    ready_in = ready_pin;
    sample(pins);
  }
  if (!rising) begin_count();
  // An output goes by the ready signal that it saw before this edge.
  if (samples) ready_in = ready_pin;
}

inline void Port::begin_count() {
  ++counter;
  if (output) {
    drive_next();
  } else if (uses_ready_out() && timed && counter == time) {
    // A timed input on a port that asks for its data starts to ask at that time.
    timed = false;
    count = 0;
  }
  ready_out = wants_ready_out();
}

inline void Port::drive_next() {
  const bool on_time = timed && counter == time;
  const bool may_go = is_let_go();

  // In a handshake, a value has been taken only if both sides were ready for it.
  const bool taken = may_go && (ready_out || strobes != Strobes::handshake);
  if (taken && count != 0 && --count != 0) shift = shift_down(shift, width);

  // `p @ t <: x` starts at its time even if the word before it has not all gone.
  if (on_time && full) {
    timed = false;
    count = 0;
  }
  const bool idle = count == 0 && !timed;
  // A strobed slave shows its first value at once, and its strobe then says that the value has been taken.
  if (full && idle && (may_go || strobes != Strobes::handshake)) {
    // The next word follows the last without a gap.
    shift = transfer;
    count = std::exchange(limit, entries());
    timestamp = counter;
    full = false;
    driving = true;
  } else if (!full && (idle || on_time) && wants_input()) {
    // An input after an output, as on a bus that goes both ways: the port lets go of its pins.
    output = driving = false;
    shift = count = 0;
  }
}

inline void Port::sample(Word value) {
  // `p @ t :> x` gets the sample of that count, so what was waiting in the transfer register is dropped.
  const bool on_time = timed && counter == time && !uses_ready_out();
  if (on_time) timed = full = false;
  if (!pins_hold_data()) return;

  if (count >= limit) count = 0;  // an overrun: the transfer register is held and this word has nowhere to go
  shift = shift_down(shift, width) | value << (transfer_width - width);
  ++count;
  if (held) return;

  // A time, or a buffered port's `when pinseq(v)`, ends the word at this sample, however few bits it has.
  const bool conditional = condition != Condition::none;
  if (conditional ? buffered && !timed && wants_input() && matches(value) : on_time) {
    condition = Condition::none;
    move_to_transfer();
    hold();
    held_for_event = false;
    return;
  }
  // A thread that inputs late gets the newest word, unless the port can tell the sender to wait.
  const bool may_replace = !uses_ready_out() || conditional;
  if (count >= limit && (!full || may_replace)) move_to_transfer();
  if (wants_input() && has_input()) hold();
}

}  // namespace sim
