#include "sim/core/resource_instructions.hpp"

#include <algorithm>
#include <optional>

#include "sim/core/channel_instructions.hpp"
#include "sim/core/port_instructions.hpp"
#include "sim/core/thread_instructions.hpp"
#include "sim/core/waiting.hpp"

namespace sim {
namespace {

using isa::Op;

// The operands of `setc` that are not for ports and clock blocks alone.
constexpr Word condition_none = 0x1, condition_after = 0x9, notify_by_event = 0x2, notify_by_interrupt = 0xa;

// The resource comes second in the syntax when the instruction has a result or a condition.
constexpr bool resource_is_second(Op op) {
  using enum Op;
  switch (op) {
    case getd:
    case in:
    case int_:
    case inct:
    case testct:
    case testwct:
    case testlcl:
    case getn:
    case inshr:
    case inpw:
    case peek:
    case endin:
    case getts:
    case eet:
    case eef: return true;
    default: return false;
  }
}

Word control_operand(const Thread& t, const isa::Instruction& i) {
  return i.op == Op::setci ? i.imm : t.r[i.reg[1]];
}

template <typename Resource>
bool in_use(const std::vector<Resource>& all, ResourceId id) {
  return number_of(id) < all.size() && all[number_of(id)].in_use;
}

template <typename Resource>
ResourceId allocate(std::vector<Resource>& all, ResourceType type, const Resource& fresh) {
  const auto found = std::ranges::find(all, false, &Resource::in_use);
  if (found == all.end()) return {};
  *found = fresh;
  return resource_id(type, found - all.begin());
}

// XS1 keeps 16 bits of a vector. A tile with more RAM than that can reach keeps all of them.
Word stored_vector(const Tile& tile, Word value) {
  if (tile.memory.size() > 0x10000) return value;
  return (value & 0xffff) | (tile.processor_state.registers[ProcessorState::vector_base] & ~Word{0xffff});
}

// Nothing, if the instruction is not one that sets up events.
std::optional<Outcome> set_up_event(Tile& tile, const Thread& t, const isa::Instruction& i, ResourceId id) {
  const auto enable_if = [&](bool on) {
    on ? tile.events.enable(id, t.number) : tile.events.disable(id);
    if (type_of(id) == ResourceType::port) update_listened_ports(tile);
  };
  switch (i.op) {
    case Op::setv: tile.events[id].vector = stored_vector(tile, t.r[11]); break;
    case Op::setev: tile.events[id].environment = stored_vector(tile, t.r[11]); break;
    case Op::eeu: enable_if(true); break;
    case Op::edu: enable_if(false); break;
    case Op::eet: enable_if(t.r[i.reg[0]] != 0); break;
    case Op::eef: enable_if(t.r[i.reg[0]] == 0); break;
    case Op::setc:
    case Op::setci: {
      const Word control = control_operand(t, i);
      if (control != notify_by_event && control != notify_by_interrupt) return std::nullopt;
      tile.events[id].interrupts = control == notify_by_interrupt;
      break;
    }
    default: return std::nullopt;
  }
  return Outcome::next();
}

Outcome use_timer(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  Timer& timer = tile.timers[number_of(id)];
  switch (i.op) {
    case Op::in:
      if (timer.ready_at(tile.reference_clock(), tile.now) > tile.now)
        return pause(tile, t, WaitReason::timer, id);
      t.r[i.reg[0]] = tile.reference_clock().ticks_at(tile.now);
      return Outcome::next();
    case Op::getd: t.r[i.reg[0]] = timer.data; return Outcome::next();
    case Op::setd: timer.data = t.r[i.reg[1]]; break;
    case Op::setc:
    case Op::setci: {
      const Word control = control_operand(t, i);
      if (control != condition_none && control != condition_after) return Outcome::illegal(id);
      timer.after = control == condition_after;
      break;
    }
    case Op::freer:
      timer.in_use = false;
      tile.events.disable(id);
      break;
    default: return Outcome::illegal(id);
  }
  for (Thread& other : tile.threads) reconsider(tile, other);
  return Outcome::next();
}

Outcome use_lock(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id, WaitReason resumed) {
  Lock& lock = tile.locks[number_of(id)];
  switch (i.op) {
    case Op::in:
      if (lock.holder && resumed != WaitReason::lock) {
        lock.waiting.push(t.number);
        return pause(tile, t, WaitReason::lock, id);
      }
      lock.holder = t.number;
      t.r[i.reg[0]] = raw(id);
      break;
    case Op::out: release_lock(tile, lock); break;
    case Op::freer:
      if (!lock.waiting.empty()) return Outcome::illegal(id);
      lock.in_use = false;
      break;
    default: return Outcome::illegal(id);
  }
  return Outcome::next();
}

// `out` gives the RV32 address at which the thread is to go on.
Outcome use_rv32_core(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  Rv32Core& core = tile.rv32;
  if (core.owner != t.number || number_of(id) != 0) return Outcome::illegal(id);
  if (i.op == Op::freer) {
    core.owner.reset();
    return Outcome::next();
  }
  if (i.op != Op::out) return Outcome::illegal(id);
  for (const auto [xs1, rv32] : Rv32Core::handed_registers) core.x[rv32] = t.r[xs1];
  core.pc = Address{t.r[i.reg[1]]};
  core.running = true;
  core.ready_at = tile.now + Rv32Core::hand_over;
  tile.notices.push_back({Notice::Kind::changed_core, t.number, tile.now, t.pc, Address{t.r[Context::sp]}});
  pause(tile, t, WaitReason::rv32, id);
  return Outcome::next();
}

Outcome free_channel_end(Tile& tile, ResourceId id) {
  if (!tile.channels.release(number_of(id))) return Outcome::illegal(id);
  tile.events.disable(id);
  return Outcome::next();
}

}  // namespace

ResourceId allocate_resource(Tile& tile, const Thread& t, ResourceType type) {
  ResourceId id{};
  switch (type) {
    case ResourceType::thread: return allocate_thread(tile);
    case ResourceType::lock: return allocate(tile.locks, type, {.in_use = true});
    case ResourceType::synchroniser:
      return allocate(tile.synchronisers, type, {.in_use = true, .master = t.number});
    case ResourceType::rv32_core:
      if (!tile.rv32.fitted || tile.rv32.owner) return {};
      tile.rv32.owner = t.number;
      return resource_id(type, 0);
    case ResourceType::timer: id = allocate(tile.timers, type, {.in_use = true}); break;
    case ResourceType::channel_end:
      if (const auto number = tile.channels.allocate()) id = tile.channels.id_of(*number);
      break;
    default: break;
  }
  if (id != ResourceId{}) tile.events.reset(id);
  return id;
}

Outcome execute_resource_instruction(Tile& tile, Thread& t, const isa::Instruction& i, WaitReason resumed) {
  const ResourceId id{t.r[i.reg[resource_is_second(i.op)]]};
  const bool freeing = i.op == Op::freer;
  switch (type_of(id)) {
    case ResourceType::channel_end:
      if (!in_use(tile.channels.ends, id)) break;
      if (const auto outcome = set_up_event(tile, t, i, id)) return *outcome;
      return freeing ? free_channel_end(tile, id) : set_up_channel_end(tile, t, i, id);
    case ResourceType::timer:
      if (!in_use(tile.timers, id)) break;
      if (const auto outcome = set_up_event(tile, t, i, id)) return *outcome;
      return use_timer(tile, t, i, id);
    case ResourceType::port:
      if (tile.ports.in_use(raw(id))) {
        if (const auto outcome = set_up_event(tile, t, i, id)) return *outcome;
      }
      return execute_port_instruction(tile, t, i, id);
    case ResourceType::clock_block: return execute_port_instruction(tile, t, i, id);
    case ResourceType::lock:
      return in_use(tile.locks, id) ? use_lock(tile, t, i, id, resumed) : Outcome::illegal(id);
    case ResourceType::rv32_core: return use_rv32_core(tile, t, i, id);
    case ResourceType::synchroniser: return freeing ? free_synchroniser(tile, id) : Outcome::illegal(id);
    case ResourceType::thread: return freeing ? free_thread(tile, id) : Outcome::illegal(id);
    default: break;
  }
  return Outcome::illegal(id);
}

}  // namespace sim
