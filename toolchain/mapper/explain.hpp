// The mapper's account of why a program cannot be linked. Each text is lines without a last line feed.
#pragma once

#include <string>
#include <vector>

#include "toolchain/mapper/analysis.hpp"

namespace toolchain::mapper {

// To follow "... is not defined", if an object defines the name but does not export it. Otherwise empty.
std::string hint_about_locals(const Selection& selection, std::string_view name);

class Explainer {
 public:
  Explainer(const Selection& selection, Values& values, Analysis& analysis)
      : selection_(selection), values_(values), analysis_(analysis), symbol_map_(analysis.symbol_map()) {}

  std::string problems(const std::vector<Layout::Problem>& problems);

  // The calls that lead from the function to what has no bound, and the remedy, as indented lines.
  std::string no_bound(isa::Address function, std::string_view indent);

  // For a function whose stack, which holds its children's, grows with every attempt to size it.
  std::string never_converges(isa::Address function);

  // What makes up a function's peak use of threads, timers or channel ends.
  std::string uses(isa::Address function, isa::Resource resource, unsigned level = 1);
  std::string uses_of_tasks(const std::string& routine, isa::Resource resource, unsigned level);

  // "main 3 > filter 12": each function with the words that it adds.
  std::string deepest_path(isa::Address function);

 private:
  std::string about(const MissingValue& missing, const Item& item);
  std::string about_undefined(Ref symbol, const std::string& position) const;
  std::string cause(isa::Address function, const isa::StackNeed& need, std::optional<isa::Address>& next);
  std::string calls_from(isa::Address function);
  std::string remedy(const std::vector<isa::Address>& path) const;

  const Selection& selection_;
  Values& values_;
  Analysis& analysis_;
  const SymbolMap& symbol_map_;
};

}  // namespace toolchain::mapper
