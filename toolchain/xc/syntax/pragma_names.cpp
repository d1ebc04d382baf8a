#include "toolchain/xc/syntax/pragma_names.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "isa/text.hpp"

namespace toolchain::xc {
namespace {

constexpr std::array<std::string_view, 7> pragmas{"stackfunction",  "stackcalls",  "unsafe arrays",
                                                  "select handler", "loop unroll", "fallthrough",
                                                  "ordered"};

// How many letters must be added, dropped or changed to make one text the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t changed = std::exchange(diagonal, row[i]) + (letter != b[i - 1]);
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view intended_pragma(std::string_view first, std::string_view second) {
  const std::string both = std::string(first) + " " + std::string(second);
  for (const std::string_view name : pragmas) {
    if (name == first || name == both) return {};
  }
  for (const std::string_view name : pragmas) {
    for (const std::string& given : {isa::lower_case(first), isa::lower_case(both)}) {
      if (edit_distance(given, name) <= name.size() / 3) return name;
    }
  }
  return {};
}

}  // namespace toolchain::xc
