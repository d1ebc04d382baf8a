// The instructions with a `res[]` operand, and `getr` (the manual's "Resources and the Thread Scheduler").
// What one means depends on the type of the resource: `in` reads a timer, claims a lock, or takes a word from
// a channel or a port. An instruction that breaks one of the resource's rules traps, and changes nothing.
#pragma once

#include "sim/core/executor.hpp"

namespace sim {

// Zero if none of that type is free.
ResourceId allocate_resource(Tile& tile, const Thread& t, ResourceType type);

extern const Executors resource_executors;

// The resource comes second in the syntax when the instruction has a result or a condition.
constexpr bool resource_is_second(isa::Op op) {
  using enum isa::Op;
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

inline ResourceId resource_operand(isa::Op op, const Thread& t, const isa::Instruction& i) {
  return ResourceId{t.r[i.reg[resource_is_second(op)]]};
}

inline Control control_operand(isa::Op op, const Thread& t, const isa::Instruction& i) {
  return Control{op == isa::Op::setci ? i.imm : t.r[i.reg[1]]};
}

// `none` if the identifier names a resource that is in use.
Misuse check_in_use(const Tile& tile, ResourceId id);

// The trap for an instruction that breaks a rule. The thread remembers which, for the exception's report.
[[gnu::cold]] Outcome refuse(Thread& t, ResourceId id, Misuse misuse);

// Notes that the thread uses the resource in this cycle. Fails if another thread has just done so.
inline bool begin_use(Tile& tile, const Thread& t, ResourceId id,
                      Dependencies::Side side = Dependencies::Side::input) {
  if (tile.dependencies.conflicts(id, side, t.number, tile.now)) return false;
  tile.dependencies.last_use(id, side) = {t.number, tile.now + tile.chip.pipeline_depth};
  return true;
}

}  // namespace sim
