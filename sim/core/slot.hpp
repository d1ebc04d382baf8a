// A view of every issue slot, for tracers and debuggers. While an engine has an observer it runs all threads
// in step, so the tile is exact at each call; without one, none of this is computed.
#pragma once

#include <array>
#include <optional>

#include "isa/xcore/instruction.hpp"
#include "sim/resources/types.hpp"

namespace sim {

struct Tile;

struct Slot {
  enum class Kind : std::uint8_t {
    instruction,  // it completed
    paused,       // it will issue again
    trapped,
    fetch_no_op,
    event,      // the thread was sent to the vector of `resource`
    interrupt,  // likewise
    idle,       // a paused thread in fast mode kept its slot
  };
  struct Access {
    Address address;
    unsigned size;
    bool is_store;
  };

  Kind kind = Kind::instruction;
  unsigned thread = 0;
  Cycle cycle{};
  Address pc{};
  isa::Instruction instruction{};
  std::array<Word, 16> before{};  // the thread's registers as the slot began
  std::optional<Access> access;
  ResourceId resource{};

  // In a bundle of two, `instruction` is the second, and lies at pc + 2.
  bool dual_issue = false;
  std::optional<isa::Instruction> first_of_bundle;
};

// A cycle of the RV32 core. It is `idle` while an instruction waits for the load before it.
struct Rv32Slot {
  Slot::Kind kind = Slot::Kind::instruction;
  unsigned thread = 0;
  Cycle cycle{};
  Address pc{};
  Word bits = 0;
  const Word* before = nullptr;  // the 32 registers as the cycle began
  std::optional<Slot::Access> access;
};

class SlotObserver {
 public:
  virtual ~SlotObserver() = default;

  // Called when the slot has had its effect. Returning false makes the engine return after this cycle.
  virtual bool on_slot(const Tile& tile, const Slot& slot) = 0;
  virtual bool on_rv32_slot(const Tile& /*tile*/, const Rv32Slot& /*slot*/) { return true; }
};

}  // namespace sim
