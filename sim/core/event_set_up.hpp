// "Events, Interrupts and Exceptions": ports, timers and channel ends are all set up for events in the same
// way.
#pragma once

#include "sim/core/port_instructions.hpp"
#include "sim/core/resource_instructions.hpp"

namespace sim {

// XS1 keeps 16 bits of a vector. A tile with more RAM than that can reach keeps all of them.
inline Word stored_vector(const Tile& tile, Word value) {
  if (tile.memory.size() > 0x10000) return value;
  return (value & 0xffff) | (tile.processor_state.registers[ProcessorState::vector_base] & ~Word{0xffff});
}

// Carries out an instruction that sets up an event. Returns false, and does nothing, for any other.
inline bool set_up_event(isa::Op op, Tile& tile, const Thread& t, const isa::Instruction& i, ResourceId id) {
  using isa::Op;
  const auto enable_if = [&](bool on) {
    on ? tile.events.enable(id, t.number) : tile.events.disable(id);
    if (type_of(id) == ResourceType::port || type_of(id) == ResourceType::timer)
      tile.users[resource_index(id)] |= 1U << t.number;
    if (type_of(id) == ResourceType::port) update_listened_ports(tile);
  };
  switch (op) {
    case Op::setv: tile.events[id].vector = stored_vector(tile, t.r[11]); break;
    case Op::setev: tile.events[id].environment = stored_vector(tile, t.r[11]); break;
    case Op::eeu: enable_if(true); break;
    case Op::edu: enable_if(false); break;
    case Op::eet: enable_if(t.r[i.reg[0]] != 0); break;
    case Op::eef: enable_if(t.r[i.reg[0]] == 0); break;
    case Op::setc:
    case Op::setci: {
      const Control control = control_operand(op, t, i);
      if (control != Control::ie_mode_event && control != Control::ie_mode_interrupt) return false;
      tile.events[id].interrupts = control == Control::ie_mode_interrupt;
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace sim
