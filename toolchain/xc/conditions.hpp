// A port or timer keeps its condition until it is given another, so a plain input must first clear it. That
// doubles the cost of the input, and is left out where the condition is known to be clear already.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "toolchain/xc/ast.hpp"

namespace toolchain::xc {

// What a statement may do to conditions.
struct ConditionEffects {
  bool sets_any = false;
  std::set<int> sets;                         // the ids of variables that hold the resources
  std::map<std::string, const Expr*> clears;  // the resources of plain inputs, by their fixed names
};

ConditionEffects condition_effects(const Stmt& statement);

// A name for the resource, if the expression is the same one wherever it is evaluated.
std::optional<std::string> fixed_name(const Expr& resource);

}  // namespace toolchain::xc
