// How an instruction ends. One that pauses or traps has changed nothing, and pc stays on it.
#pragma once

#include "sim/core/thread.hpp"

namespace sim {

struct Outcome {
  enum class Kind : std::uint8_t { next, jump, pause, trap };

  Kind kind = Kind::next;
  Exception exception{};
  Word data = 0;  // the target of a jump, or ed for a trap

  static constexpr Outcome next() { return {}; }
  static constexpr Outcome jump(Address target) { return {Kind::jump, {}, raw(target)}; }
  static constexpr Outcome pause() { return {Kind::pause}; }
  static constexpr Outcome trap(Exception exception, Word ed = 0) { return {Kind::trap, exception, ed}; }
  static constexpr Outcome illegal(ResourceId id) { return trap(Exception::illegal_resource, raw(id)); }

  constexpr bool completed() const { return kind == Kind::next || kind == Kind::jump; }
};

}  // namespace sim
