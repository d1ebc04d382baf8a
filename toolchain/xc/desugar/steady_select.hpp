// An event disables only the thread. Each resource keeps its vector, its condition and its own enable. So a
// loop round a select need not set them again, unless something in it may disturb them:
//
//   do {                                     clre; setv p; eeu p; setv q; setc q; eeu q
//     select {                               do {
//       case p :> x: A; break;        ->       waiteu
//       case q when pinseq(0) :> y: B; break;  ...
//     }                                      } while (more);
//   } while (more);
//
// That is half the time of a loop that takes words from a fast port.
#pragma once

#include <optional>
#include <set>

#include "toolchain/xc/tree/ast.hpp"

namespace toolchain::xc {

struct SteadySelect {
  const Select* select;
  std::set<const Select::Case*> renewed;  // whose conditions must still be set in each round
};

// The select that the loop's body starts with, if it can be set up before the loop. The loop's condition can
// then be evaluated once more, to see whether there is a first round.
std::optional<SteadySelect> steady_select(const Stmt& loop);

}  // namespace toolchain::xc
