// Which cases belong to which `select`, in a function that has several.
//
//         clre                   No event is enabled now,
//         ldap r11, first
//         setv res[r0], r11
//         eeu res[r0]            and the only one that is enabled after that has `first` as its vector.
//         waiteu                 So this leads to `first`, and not to `second`.
//     first:
//         getr r1, 1
//         clre
//         ldap r11, second
//         ...
//
// If the second select could lead back to `first`, the `getr` would seem to be in a loop.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "isa/analysis/routine.hpp"

namespace isa {

using CasesOfWaits = std::map<Address, std::set<Address>>;

// `labels` has the label that each instruction takes, and `waits` the instructions that wait for an event.
// Gives nothing unless every select is set up as above, which hand-written code need not do.
std::optional<CasesOfWaits> match_cases(const Routine& routine, const std::map<Address, Address>& labels,
                                        const std::set<Address>& waits);

}  // namespace isa
