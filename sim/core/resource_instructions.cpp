#include "sim/core/resource_instructions.hpp"

#include <algorithm>

#include "sim/core/cache_misses.hpp"
#include "sim/core/channel_instructions.hpp"
#include "sim/core/event_set_up.hpp"
#include "sim/core/port_instructions.hpp"
#include "sim/core/thread_instructions.hpp"
#include "sim/core/waiting.hpp"

namespace sim {
namespace {

using isa::Op;

template <typename Resources>
Misuse check_allocated(const Resources& all, ResourceId id) {
  if (number_of(id) >= all.size()) return Misuse::no_such_resource;
  return all[number_of(id)].in_use ? Misuse::none : Misuse::not_allocated;
}

template <typename Resource>
ResourceId allocate(std::vector<Resource>& all, ResourceType type, const Resource& fresh) {
  const auto found = std::ranges::find(all, false, &Resource::in_use);
  if (found == all.end()) return {};
  *found = fresh;
  return resource_id(type, found - all.begin());
}

// "Timers and Clocks": `in` gives the time. With the condition AFTER, it first waits until that is past
// `setd`'s value.
Outcome use_timer(isa::Op op, Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  if (!begin_use(tile, t, id)) return refuse(t, id, Misuse::used_by_two_threads);
  if (set_up_event(op, tile, t, i, id)) return Outcome::next();
  Timer& timer = tile.timers[number_of(id)];
  switch (op) {
    case Op::in:
      if (timer.ready_at(tile.reference_clock(), tile.now) > tile.now)
        return pause(tile, t, WaitReason::timer, id);
      t.r[i.reg[0]] = tile.reference_clock().ticks_at(tile.now);
      return Outcome::next();
    case Op::getd: t.r[i.reg[0]] = timer.data; return Outcome::next();
    case Op::setd: timer.data = t.r[i.reg[1]]; break;
    case Op::setc:
    case Op::setci: {
      const Control control = control_operand(op, t, i);
      if (control != Control::cond_none && control != Control::cond_after)
        return refuse(t, id, Misuse::no_such_mode);
      timer.after = control == Control::cond_after;
      break;
    }
    case Op::freer:
      timer.in_use = false;
      tile.events.disable(id);
      break;
    default: return refuse(t, id, Misuse::no_such_operation);
  }
  if (const unsigned others = tile.users[resource_index(id)] & ~(1U << t.number)) reconsider(tile, others);
  return Outcome::next();
}

// "Locks": `in` claims the lock and `out` releases it. The chip does not check which thread releases it.
[[gnu::noinline]] Outcome use_lock(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id,
                                   WaitReason resumed) {
  Lock& lock = tile.locks[number_of(id)];
  // Locks are there to be shared, so only `freer` can come too soon after another thread.
  if (!begin_use(tile, t, id) && i.op == Op::freer) return refuse(t, id, Misuse::used_by_two_threads);
  switch (i.op) {
    case Op::in:
      if (lock.holder && resumed != WaitReason::lock &&
          !(lock.holder == t.number && tile.chip.reentrant_locks)) {
        lock.waiting.push(t.number);
        return pause(tile, t, WaitReason::lock, id);
      }
      lock.holder = t.number;
      t.r[i.reg[0]] = raw(id);
      break;
    case Op::out: release_lock(tile, lock); break;
    case Op::freer:
      if (lock.holder) return refuse(t, id, Misuse::freed_while_held);
      lock.in_use = false;
      break;
    default: return refuse(t, id, Misuse::no_such_operation);
  }
  return Outcome::next();
}

// `out` gives the RV32 address at which the thread is to go on.
[[gnu::noinline]] Outcome use_rv32_core(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  Rv32Core& core = tile.rv32;
  if (core.owner != t.number) return refuse(t, id, Misuse::core_of_another_thread);
  if (i.op == Op::freer) {
    core.owner.reset();
    return Outcome::next();
  }
  if (i.op != Op::out) return refuse(t, id, Misuse::no_such_operation);
  for (const auto [xs1, rv32] : Rv32Core::handed_registers) core.x[rv32] = t.r[xs1];
  core.pc = Address{t.r[i.reg[1]]};
  core.running = true;
  core.ready_at = tile.now + Rv32Core::hand_over;
  tile.notices.push_back({Notice::Kind::changed_core, t.number, tile.now, t.pc, Address{t.r[Context::sp]}});
  pause(tile, t, WaitReason::rv32, id);
  return Outcome::next();
}

// The resource that fills software-defined memory. While it is off, it can only be switched on.
[[gnu::noinline]] Outcome use_software_memory(Tile& tile, Thread& t, const isa::Instruction& i,
                                              ResourceId id) {
  if (tile.chip.cache && number_of(id) == 1) return Outcome::unknown(Unknown::software_memory_store);
  const Misuse unusable = check_in_use(tile, id);
  if (unusable == Misuse::no_such_resource) return refuse(t, id, unusable);
  if (!begin_use(tile, t, id)) return refuse(t, id, Misuse::used_by_two_threads);
  if (unusable == Misuse::none && set_up_event(i.op, tile, t, i, id)) return Outcome::next();
  return use_software_fill(tile, t, i, control_operand(i.op, t, i));
}

Outcome use_channel_end(isa::Op op, Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  // Events are raised by input, the destination is for output, and `freer` ends both.
  const bool for_output =
      op == Op::setd || op == Op::getd || op == Op::setn || op == Op::getn || op == Op::testlcl;
  if ((!for_output && !begin_use(tile, t, id, Dependencies::Side::input)) ||
      ((for_output || op == Op::freer) && !begin_use(tile, t, id, Dependencies::Side::output))) {
    return refuse(t, id, Misuse::used_by_two_threads);
  }
  if (set_up_event(op, tile, t, i, id)) return Outcome::next();
  return set_up_channel_end(tile, t, i, id);
}

Outcome execute_resource_instruction(isa::Op op, Tile& tile, Thread& t, const isa::Instruction& i,
                                     WaitReason resumed) {
  const ResourceId id = resource_operand(op, t, i);
  const auto if_allocated = [&](auto use) {
    const Misuse misuse = check_in_use(tile, id);
    return misuse == Misuse::none ? use() : refuse(t, id, misuse);
  };
  const auto only_free = [&](auto free) {
    return if_allocated(
        [&] { return op == Op::freer ? free(tile, t, id) : refuse(t, id, Misuse::no_such_operation); });
  };
  if (type_of(id) == ResourceType::port) return port_executors[raw(op)](tile, t, i, resumed);
  if (type_of(id) == ResourceType::channel_end)
    return if_allocated([&] { return use_channel_end(op, tile, t, i, id); });
  if (type_of(id) == ResourceType::timer) return if_allocated([&] { return use_timer(op, tile, t, i, id); });
  switch (type_of(id)) {
    case ResourceType::clock_block: return use_clock_block(tile, t, i, id);
    case ResourceType::lock: return if_allocated([&] { return use_lock(tile, t, i, id, resumed); });
    case ResourceType::rv32_core: return if_allocated([&] { return use_rv32_core(tile, t, i, id); });
    case ResourceType::software_memory: return use_software_memory(tile, t, i, id);
    case ResourceType::synchroniser: return only_free(free_synchroniser);
    case ResourceType::thread: return only_free(free_thread);
    default: return refuse(t, id, Misuse::no_such_resource);
  }
}

}  // namespace

[[gnu::noinline]] Outcome refuse(Thread& t, ResourceId id, Misuse misuse) {
  t.misuse = misuse;
  switch (misuse) {
    case Misuse::used_by_two_threads: return Outcome::trap(Exception::resource_dep, raw(id));
    case Misuse::no_destination:
    case Misuse::reserved_token: return Outcome::trap(Exception::link_error, raw(id));
    default: return Outcome::trap(Exception::illegal_resource, raw(id));
  }
}

Misuse check_in_use(const Tile& tile, ResourceId id) {
  switch (type_of(id)) {
    case ResourceType::port:
    case ResourceType::clock_block: return tile.ports.check_in_use(raw(id));
    case ResourceType::timer: return check_allocated(tile.timers, id);
    case ResourceType::channel_end: return check_allocated(tile.channels.ends, id);
    case ResourceType::synchroniser: return check_allocated(tile.synchronisers, id);
    case ResourceType::thread: return check_allocated(tile.threads, id);
    case ResourceType::lock: return check_allocated(tile.locks, id);
    case ResourceType::rv32_core:
      if (!tile.rv32.fitted || number_of(id) != 0) return Misuse::no_such_resource;
      return tile.rv32.owner ? Misuse::none : Misuse::not_allocated;
    case ResourceType::software_memory:
      if (!tile.chip.cache || id != software_fill_resource) return Misuse::no_such_resource;
      return tile.memory.cache().software_memory_is_on ? Misuse::none : Misuse::switched_off;
    default: return Misuse::no_such_resource;
  }
}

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

constinit const Executors resource_executors =
    specialise<execute_resource_instruction, Op::in, Op::out, Op::setci, Op::setd, Op::setv, Op::setev,
               Op::eeu, Op::eet, Op::eef, Op::setpt, Op::syncr, Op::getts, Op::inshr, Op::outshr, Op::peek>();

}  // namespace sim
