// One port (the manual's "Ports, Input and Output"). A port moves data between a thread and some pins, in
// step with a clock. It has two registers, so that the thread can hand over one word while another is on its
// way:
//
//   thread <--in, out--> transfer register <--a word at a time--> shift register <--each tick--> pins
//
// Take a port of 4 pins that is buffered to 8 bits. A thread outputs 0xa5 and then 0x3c. The port drives its
// pins on each falling edge of the clock, lowest bits first, and its counter advances there too:
//
//                  counter  transfer  shift  pins
//   out 0xa5          0        a5
//   out 0x3c          0        a5                   the transfer register is full, so the thread pauses
//   clock falls       1                a5     5     there is room, so the thread wakes
//   out 0x3c          1        3c      a5     5
//   clock falls       2        3c       a     a
//   clock falls       3                3c     c
//
// Input goes the other way. The port samples its pins on each rising edge, and moves each whole word to the
// transfer register, where `in` takes it. An unbuffered port is the same with words as wide as the pins.
//
// A thread can hold up a transfer until the counter has some value (`setpt`), or an input until the pins meet
// a condition (`setd` and `setc`). Ready signals on other pins can hold up each tick.
//
// A port knows nothing of time. `Ports` gives it the edges of its clock and the levels of its pins.
#pragma once

#include <cstdint>

#include "isa/types.hpp"
#include "sim/resources/control.hpp"
#include "sim/resources/misuse.hpp"

namespace sim {

enum class PortOp : std::uint8_t {
  setc,
  setd,
  getd,
  setclk,
  setrdy,
  settw,
  setpsc,
  setpt,
  clrpt,
  getts,
  peek,
  in,
  inpw,
  inshr,  // the operand and the result are the register, before and after
  endin,
  out,
  outpw,
  outshr,  // likewise
  syncr,
};

struct PortResult {
  enum class Outcome : std::uint16_t { done, wait, refused };

  Outcome outcome = Outcome::done;
  Misuse misuse = Misuse::none;  // why it was refused
  isa::Word value = 0;           // for the destination register, if the instruction has one

  static constexpr PortResult done(isa::Word value = 0) { return {.value = value}; }
  static constexpr PortResult wait() { return {Outcome::wait}; }
  static constexpr PortResult refused(Misuse misuse) { return {Outcome::refused, misuse}; }
};

struct Port {
  using Word = isa::Word;

  enum class Role : std::uint8_t { data, clock, ready };
  enum class Condition : std::uint8_t { none, equal, not_equal };
  enum class Strobes : std::uint8_t { none, strobed, handshake };
  enum class Drive : std::uint8_t { both, low_with_pull_up, high_with_pull_down };
  enum class Awaited : std::uint8_t { nothing, input, room, drain };

  // How it is set up.
  std::uint16_t width = 1;
  std::uint16_t transfer_width = 1;
  std::uint16_t pad_delay = 0;
  Role role = Role::data;
  Strobes strobes = Strobes::none;
  Drive drive = Drive::both;
  bool buffered = false;
  bool slave = false;
  bool inverted = false;
  bool samples_on_fall = false;

  // What a thread has asked for.
  Awaited awaited = Awaited::nothing;
  bool listening = false;  // for an event or interrupt
  Condition condition = Condition::none;
  Word comparand = 0;
  bool timed = false;
  std::uint16_t time = 0;

  // The data on its way.
  bool output = false;
  bool driving = false;         // the first output has reached the shift register
  bool full = false;            // the transfer register
  bool held = false;            // it holds what a thread was woken for, which later samples must not replace
  bool held_for_event = false;  // but only for an event that has not been taken; see `refresh`
  bool ignores_event = false;   // since an output, until its thread is ready for events again
  Word transfer = 0;
  Word shift = 0;
  std::uint16_t count = 0;  // values sampled into the shift register, or still to be driven from it
  std::uint16_t limit = 1;  // values in the next transfer: fewer than `entries()` for a partial word

  std::uint16_t counter = 0;
  std::uint16_t timestamp = 0;  // of the last move between the two registers
  std::uint16_t input_timestamp = 0;
  bool input_timestamp_unread = false;

  bool ready_in = false;  // as last sampled
  bool ready_out = false;

  unsigned width_log() const { return __builtin_ctz(width); }
  unsigned entries() const { return transfer_width >> width_log(); }
  Word mask() const { return ~Word{0} >> (32 - width); }
  bool uses_ready_in() const { return strobes != Strobes::none && (slave || strobes == Strobes::handshake); }
  bool uses_ready_out() const {
    return strobes != Strobes::none && (!slave || strobes == Strobes::handshake);
  }

  // Whether a thread waits on the port, in an instruction or for an event; and whether it may go on.
  bool attended() const { return awaited != Awaited::nothing || listening; }
  bool ready() const;
  void listen(bool on);

  // An unbuffered port remembers nothing for a thread that was not ready for its event. When the thread does
  // become ready, or inputs, the port goes by its latest sample.
  void refresh();

  // Whether no edge can change what the port drives, or let a thread go on.
  bool inert() const;
  // More than that: nobody attends to it, and all its edges are plain until the next instruction.
  bool is_idle() const {
    return !attended() && (output ? !full && count == 0 : !timed) && strobes == Strobes::none && !ready_out;
  }

  // The instructions that concern this port alone: port_transfers.hpp. `bits` is the last operand of `inpw`
  // and `outpw`.
  PortResult execute(PortOp op, Word operand, Word bits);
  void clock_edge(bool rising, Word pins, bool ready_pin);

  // Many edges at once, while the pins stay as they are: plain_edges.hpp. `rising` is for the first of them.
  static constexpr std::uint64_t endless = std::uint64_t{1} << 62;
  std::uint64_t plain_edges(bool rising, Word pins, bool ready_pin) const;
  std::uint64_t edges_before_new_value(bool rising) const;
  void pass_plain_edges(std::uint64_t edges, bool rising, Word pins, bool ready_pin);

  // Whether the pins decide when an edge is not plain.
  bool heeds_pins() const { return uses_ready_in() || (!output && condition != Condition::none && !timed); }

  bool operator==(const Port&) const = default;

 private:
  static constexpr PortResult done = PortResult::done();

  // Either register may be as wide as a word.
  static Word shift_down(Word value, unsigned bits) {
    return static_cast<Word>(std::uint64_t{value} >> bits);
  }

  // The rules of the ready signals.
  bool is_let_go() const { return ready_in || !uses_ready_in(); }
  bool pins_hold_data() const { return is_let_go() && (ready_out || !uses_ready_out()); }
  bool wants_ready_out() const {
    return uses_ready_out() && (output ? count != 0 && is_let_go() : !timed && count < limit);
  }

  std::uint64_t plain_falls() const;
  std::uint64_t plain_samples(bool rising, Word pins) const;
  std::uint64_t samples_in_word() const { return count >= limit ? limit : limit - count; }
  void shift_in(std::uint64_t samples, Word pins);

  bool matches(Word value) const;
  bool has_input() const;
  bool wants_input() const;
  Misuse check_partial_word(Word bits) const;
  Misuse check_modes() const;

  PortResult set_mode(Control control);
  PortResult configure(Control control);
  PortResult change_to(const Port& changed);
  void clear_buffer();
  PortResult set_transfer_width(Word bits);
  PortResult input();
  std::uint16_t take_timestamp();
  PortResult end_input();
  PortResult put(Word value, unsigned values);
  PortResult await(Awaited what);
  void compare_with(Condition new_condition, Word new_comparand);
  void move_to_transfer();
  void hold();

  void begin_count();
  void drive_next();
  void sample(Word value);
};

inline bool Port::matches(Word value) const {
  return condition == Condition::none || (value == comparand) == (condition == Condition::equal);
}

// A buffered port drops its condition once it is met. An unbuffered one tests each sample anew.
inline bool Port::has_input() const {
  if (output || !full || timed) return false;
  return held || (buffered ? condition == Condition::none : matches(transfer));
}

// An event on an output port means room for more, unless there is a condition, which only input can meet. A
// case of a select may output to the port that it waited for, though, and that must stay on the pins.
inline bool Port::wants_input() const {
  return awaited == Awaited::input ||
         (listening && (!output || (condition != Condition::none && !ignores_event)));
}

inline bool Port::ready() const {
  if (awaited == Awaited::drain) return !output || (!full && count == 0);
  if (awaited == Awaited::room) return !output || !full;
  return wants_input() ? has_input() : listening && !full && condition == Condition::none;
}

inline bool Port::inert() const {
  if (attended() && !ready()) return false;
  return output ? !full && count == 0 && !ready_out : !uses_ready_out() && !ready_out;
}

inline void Port::move_to_transfer() {
  transfer = shift;
  full = true;
  count = 0;
  limit = entries();
  timestamp = counter;
}

}  // namespace sim
