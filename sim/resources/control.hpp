// The operands of `setc`, which sets one mode of a resource. The names are those of the manual and of
// <xs1.h>: `Control::rdy_strobed` is XS1_SETC_RDY_STROBED. Bits 0 to 2 and 12 to 15 say which mode is set,
// and bits 3 to 11 hold its value.
#pragma once

#include "isa/types.hpp"

namespace sim {

enum class Control : isa::Word {
  // Ports and clock blocks are not allocated by `getr`, but switched on.
  inuse_off = 0x0,
  inuse_on = 0x8,

  // The condition that an input waits for. AFTER is for timers, and EQ and NEQ are for ports.
  cond_none = 0x1,
  cond_after = 0x9,
  cond_eq = 0x11,
  cond_neq = 0x19,

  // What a port, timer or channel end raises when it is ready.
  ie_mode_event = 0x2,
  ie_mode_interrupt = 0xa,

  // Clock blocks.
  run_stopr = 0x7,
  run_startr = 0xf,
  fall_delay = 0x8007,  // with a number of cycles as the value
  rise_delay = 0x9007,  // likewise

  // Ports.
  drive_drive = 0x3,
  drive_pull_down = 0xb,
  drive_pull_up = 0x13,
  run_clrbuf = 0x17,
  ms_master = 0x1007,
  ms_slave = 0x100f,
  buf_nobuffers = 0x2007,
  buf_buffers = 0x200f,
  rdy_noready = 0x3007,
  rdy_strobed = 0x300f,
  rdy_handshake = 0x3017,
  sdelay_nosdelay = 0x4007,  // sample on the rising edge
  sdelay_sdelay = 0x400f,    // sample on the falling edge
  port_dataport = 0x5007,
  port_clockport = 0x500f,
  port_readyport = 0x5017,
  inv_noinvert = 0x6007,
  inv_invert = 0x600f,
  pin_delay = 0x7007,  // with a number of cycles as the value
};

// The two parts of an operand that sets a delay.
constexpr unsigned value_of(Control control) { return isa::raw(control) >> 3 & 0x1ff; }
constexpr Control mode_of(Control control) { return Control{isa::raw(control) - (value_of(control) << 3)}; }

// XS3's settings of a port's pins, such as their drive strength, are in bits 17 to 23.
constexpr bool sets_pad(Control control) { return (isa::raw(control) & 7) == 6; }

constexpr bool switches_on_or_off(Control control) {
  return control == Control::inuse_on || control == Control::inuse_off;
}

}  // namespace sim
