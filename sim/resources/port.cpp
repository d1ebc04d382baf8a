#include "sim/resources/port.hpp"

#include <utility>

namespace sim {
namespace {

using isa::Word;

constexpr PortResult illegal{PortResult::Outcome::illegal};
constexpr unsigned max_pad_delay = 5;

PortResult done(Word value = 0) { return {PortResult::Outcome::done, value}; }

// Either register may be as wide as a word.
Word shift_down(Word value, unsigned bits) { return static_cast<Word>(std::uint64_t{value} >> bits); }

}  // namespace

bool Port::matches(Word value) const {
  return condition == Condition::none || (value == comparand) == (condition == Condition::equal);
}

// A buffered port drops its condition once it is met. An unbuffered one tests each sample anew.
bool Port::has_input() const {
  if (output || !full || timed) return false;
  return held || (buffered ? condition == Condition::none : matches(transfer));
}

// An event on an output port means room for more, unless there is a condition, which only input can meet.
bool Port::wants_input() const {
  return awaited == Awaited::input || (listening && (!output || condition != Condition::none));
}

bool Port::ready() const {
  if (awaited == Awaited::drain) return !output || (!full && count == 0);
  if (awaited == Awaited::room) return !output || !full;
  return wants_input() ? has_input() : listening && !full;
}

bool Port::inert() const {
  if (attended() && !ready()) return false;
  return output ? !full && count == 0 && !ready_out : !uses_ready_out() && !ready_out;
}

void Port::listen(bool on) {
  listening = on;
  if (!on) return;
  renew();
  if (!held && has_input()) hold();
}

void Port::renew() {
  if (!held || !held_for_now) return;
  held = false;
  if (count >= limit) move_to_transfer();
  if (listening && has_input()) hold();
}

void Port::hold() {
  held = true;
  held_for_now = !buffered && awaited == Awaited::nothing;
  input_timestamp_unread = false;
}

bool Port::is_partial_width(Word bits) const {
  return buffered && bits >= width && bits <= transfer_width && bits % width == 0;
}

PortResult Port::execute(PortOp op, Word operand, Word bits) {
  if (op != PortOp::getts && op != PortOp::getd) awaited = Awaited::nothing;
  switch (op) {
    case PortOp::setc: return control(operand);
    case PortOp::setd: compare_with(condition, operand & mask()); return done();
    case PortOp::getd: return done(comparand);
    case PortOp::settw: return set_transfer_width(operand);
    case PortOp::clrpt: timed = false; return done();
    case PortOp::in: return input();
    case PortOp::endin: return end_input();
    case PortOp::out: return put(operand, limit);
    case PortOp::outpw: return is_partial_width(bits) ? put(operand, bits / width) : illegal;
    case PortOp::syncr: return output && (full || count != 0) ? await(Awaited::drain) : done();

    case PortOp::setpsc:
      if (!is_partial_width(operand)) return illegal;
      if (output && full) return await(Awaited::room);
      limit = operand / width;
      return done();

    case PortOp::setpt:
      if (output && full) return await(Awaited::room);
      time = operand;
      timed = true;
      held = false;
      return done();

    // The port goes on sampling after an input, but the timestamp that follows belongs to that input.
    case PortOp::getts:
      return done(std::exchange(input_timestamp_unread, false) ? input_timestamp : timestamp);

    case PortOp::inpw:
      if (!is_partial_width(bits)) return illegal;
      if (!has_input()) limit = bits / width;
      return input();

    case PortOp::inshr: {
      PortResult result = input();
      result.value = shift_down(operand, transfer_width) | result.value << (32 - transfer_width);
      return result;
    }
    case PortOp::outshr: return {put(operand, limit).outcome, shift_down(operand, transfer_width)};
    default: return illegal;
  }
}

PortResult Port::control(Word code) {
  switch (code) {
    case 0x0001: compare_with(Condition::none, comparand); break;
    case 0x0011: compare_with(Condition::equal, comparand); break;
    case 0x0019: compare_with(Condition::not_equal, comparand); break;
    case 0x0003: drive = Drive::both; break;
    case 0x000b: drive = Drive::high_with_pull_down; break;
    case 0x0013: drive = Drive::low_with_pull_up; break;
    case 0x1007: slave = false; break;
    case 0x100f: slave = true; break;
    case 0x200f: buffered = true; break;
    case 0x3007: strobes = Strobes::none; break;
    case 0x4007: samples_on_fall = false; break;
    case 0x400f: samples_on_fall = true; break;
    case 0x5007: role = Role::data; break;
    case 0x6007: inverted = false; break;

    case 0x0017:  // clear the buffer
      full = held = ready_out = false;
      count = 0;
      break;
    case 0x2007:
      if (transfer_width != width || strobes != Strobes::none) return illegal;
      buffered = false;
      break;
    case 0x300f:
    case 0x3017:
      if (!buffered) return illegal;
      strobes = code == 0x300f ? Strobes::strobed : Strobes::handshake;
      break;
    case 0x500f:
    case 0x5017:
      if (width != 1) return illegal;
      role = code == 0x500f ? Role::clock : Role::ready;
      break;
    case 0x600f:
      if (width != 1) return illegal;
      inverted = true;
      break;
    default:
      if ((code & ~0xff8U) != 0x7007 || (code & 0xff8) >> 3 > max_pad_delay) return illegal;
      pad_delay = (code & 0xff8) >> 3;
  }
  return done();
}

PortResult Port::set_transfer_width(Word bits) {
  if (bits != width && (bits < width || (bits != 4 && bits != 8 && bits != 32))) return illegal;
  transfer_width = bits;
  limit = entries();
  if (!output) shift = count = 0;
  return done();
}

// What was caught under one condition does not answer another.
void Port::compare_with(Condition new_condition, Word new_comparand) {
  const bool changed = new_condition != condition || new_comparand != comparand;
  if (changed && (!buffered || new_condition != Condition::none)) held = false;
  condition = new_condition;
  comparand = new_comparand;
}

PortResult Port::await(Awaited what) {
  awaited = what;
  return {PortResult::Outcome::wait};
}

PortResult Port::input() {
  if (role != Role::data) return done();
  renew();
  if (!has_input()) return await(Awaited::input);
  const Word value = transfer;
  input_timestamp = timestamp;
  input_timestamp_unread = true;
  full = held = false;
  if (count >= limit) move_to_transfer();
  return done(value);
}

// Gives the number of bits that are left, and lets the last of them be input as a short word.
PortResult Port::end_input() {
  if (output || !buffered) return illegal;
  const Word bits = (full ? transfer_width : 0) + count * width;
  if (!full) {
    move_to_transfer();
  } else if (count != 0) {
    limit = count;
  }
  return done(bits);
}

PortResult Port::put(Word value, unsigned values) {
  if (role != Role::data) return done();
  if (output && full) return await(Awaited::room);
  if (!output) count = 0;
  output = full = true;
  held = input_timestamp_unread = false;
  transfer = value;
  limit = values;
  return done();
}

void Port::move_to_transfer() {
  transfer = shift;
  full = true;
  count = 0;
  limit = entries();
  timestamp = counter;
}

void Port::clock_edge(bool rising, Word pins, bool ready_pin) {
  if (!rising) {
    ++counter;
    if (output) {
      drive_next();
    } else if (uses_ready_out() && timed && counter == time) {
      timed = false;
      count = 0;
    }
    ready_out =
        uses_ready_out() && (output ? count != 0 && (ready_in || !uses_ready_in()) : !timed && count < limit);
  }
  if (rising != samples_on_fall) {
    ready_in = ready_pin;
    if (!output) sample(pins);
  }
}

void Port::drive_next() {
  const bool on_time = timed && counter == time;
  const bool may_go = ready_in || !uses_ready_in();

  // In a handshake, a value has been taken only if both sides were ready for it.
  const bool taken = may_go && (ready_out || strobes != Strobes::handshake);
  if (taken && count != 0 && --count != 0) shift = shift_down(shift, width);

  if (on_time && full) {
    timed = false;
    count = 0;
  }
  const bool idle = count == 0 && !timed;
  if (full && idle && may_go) {
    shift = transfer;
    count = std::exchange(limit, entries());
    timestamp = counter;
    full = false;
    driving = true;
  } else if (!full && (idle || on_time) && wants_input()) {
    output = driving = false;
    shift = count = 0;
  }
}

void Port::sample(Word value) {
  const bool on_time = timed && counter == time && !uses_ready_out();
  if (on_time) timed = full = false;
  if ((uses_ready_out() && !ready_out) || (uses_ready_in() && !ready_in)) return;

  if (count >= limit) count = 0;  // an overrun: the transfer register is held and this word has nowhere to go
  shift = shift_down(shift, width) | value << (transfer_width - width);
  ++count;
  if (held) return;

  // The time or the condition ends the word at this sample, however few bits it has.
  const bool conditional = condition != Condition::none;
  if (conditional ? buffered && !timed && wants_input() && matches(value) : on_time) {
    condition = Condition::none;
    move_to_transfer();
    hold();
    held_for_now = false;
    return;
  }
  const bool may_replace = !uses_ready_out() || conditional;
  if (count >= limit && (!full || may_replace)) move_to_transfer();
  if (wants_input() && has_input()) hold();
}

}  // namespace sim
