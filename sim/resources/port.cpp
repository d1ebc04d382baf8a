// Setting a port's modes.
#include "sim/resources/port.hpp"

namespace sim {
namespace {

using isa::Word;

constexpr unsigned max_pad_delay = 5;

}  // namespace

// The modes that depend on each other. An instruction may not leave the port in breach of these rules, so a
// program sets the buffer first, then the width and the strobe, and then makes the port a slave.
Misuse Port::check_modes() const {
  if (!buffered && transfer_width != width) return Misuse::transfer_width_without_buffer;
  if (!buffered && strobes != Strobes::none) return Misuse::ready_signals_without_buffer;
  if (slave && strobes != Strobes::strobed) return Misuse::slave_without_strobe;
  if (width != 1 && (inverted || role != Role::data)) return Misuse::port_too_wide;
  return Misuse::none;
}

PortResult Port::configure(Control control) {
  using enum Control;
  Port changed = *this;
  switch (control) {
    case drive_drive: changed.drive = Drive::both; break;
    case drive_pull_down: changed.drive = Drive::high_with_pull_down; break;
    case drive_pull_up: changed.drive = Drive::low_with_pull_up; break;
    case ms_master: changed.slave = false; break;
    case ms_slave: changed.slave = true; break;
    case buf_nobuffers: changed.buffered = false; break;
    case buf_buffers: changed.buffered = true; break;
    case rdy_noready: changed.strobes = Strobes::none; break;
    case rdy_strobed: changed.strobes = Strobes::strobed; break;
    case rdy_handshake: changed.strobes = Strobes::handshake; break;
    case sdelay_nosdelay: changed.samples_on_fall = false; break;
    case sdelay_sdelay: changed.samples_on_fall = true; break;
    case port_dataport: changed.role = Role::data; break;
    case port_clockport: changed.role = Role::clock; break;
    case port_readyport: changed.role = Role::ready; break;
    case inv_noinvert: changed.inverted = false; break;
    case inv_invert: changed.inverted = true; break;
    default:
      if (mode_of(control) != pin_delay) return PortResult::refused(Misuse::no_such_mode);
      if (value_of(control) > max_pad_delay) return PortResult::refused(Misuse::pad_delay_too_long);
      changed.pad_delay = value_of(control);
  }
  return change_to(changed);
}

PortResult Port::set_transfer_width(Word bits) {
  if (bits != width && (bits < width || (bits != 4 && bits != 8 && bits != 32))) {
    return PortResult::refused(Misuse::bad_transfer_width);
  }
  Port changed = *this;
  changed.transfer_width = bits;
  changed.limit = changed.entries();
  if (!output) changed.shift = changed.count = 0;
  return change_to(changed);
}

PortResult Port::change_to(const Port& changed) {
  if (const Misuse misuse = changed.check_modes(); misuse != Misuse::none) return PortResult::refused(misuse);
  *this = changed;
  return done;
}

}  // namespace sim
