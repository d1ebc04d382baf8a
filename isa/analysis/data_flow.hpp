// Finds what is true before each instruction, whichever path leads there.
//
//         ldc r0, 1
//         ldc r1, 5       The first visit to `loop` finds r0 = 1 and r1 = 5. The branch comes back with r0 =
//         1
//     loop:               and r1 = 4. The two paths agree only on r0, so r1 becomes unknown and the loop is
//         sub r1, r1, 1   visited again. That visit changes nothing, and so the analysis ends: it has reached
//         bt r1, loop     its *fixed point*, and r0 = 1 holds throughout the loop.
//
// An analysis supplies a `State`, which is what it knows at one instruction, and two rules: what an
// instruction does to a state, and how to join the states of paths that meet. It ends provided that a state
// can change only a limited number of times.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <utility>

#include "isa/types.hpp"

namespace isa {

// Somewhere that a function keeps a word: a register, or a slot in its frame.
struct Location {
  bool is_slot = false;
  SignedWord number = 0;  // of the register; for a slot, its distance in bytes above sp's value on entry

  static constexpr Location reg(unsigned number) { return {false, static_cast<SignedWord>(number)}; }
  static constexpr Location slot(SignedWord offset) { return {true, offset}; }
  auto operator<=>(const Location&) const = default;
};

template <typename Node, typename State>
class DataFlow {
 public:
  // A path arrives at `node`. If another has been there, `join(state there, arriving state)` combines the two
  // in the first, and says whether that changed it.
  template <typename Join>
  void arrive(Node node, const State& state, Join join) {
    const auto [there, is_first] = states_.try_emplace(node, state);
    if (is_first || join(there->second, state)) pending_.insert(node);
  }

  // Calls `visit(node, state)` for each node whose state has changed, the lowest first, until there is none.
  // `visit` works out the state after the instruction, and makes it `arrive` at the successors.
  template <typename Visit>
  void solve(Node entry, const State& initial, Visit visit) {
    states_.emplace(entry, initial);
    for (pending_.insert(entry); !pending_.empty();) {
      const Node node = pending_.extract(pending_.begin()).value();
      visit(node, states_.at(node));
    }
  }

  // The state before each node that has been reached.
  const std::map<Node, State>& states() const& { return states_; }
  std::map<Node, State> states() && { return std::move(states_); }

 private:
  std::map<Node, State> states_;
  std::set<Node> pending_;
};

}  // namespace isa
