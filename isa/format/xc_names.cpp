#include "isa/format/xc_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/format/cxx_names.hpp"

namespace isa {
namespace {

// Takes the word and the digits after it off the front of the text. Gives the digits, or nothing.
std::string_view take_numbered(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return {};
  const std::size_t end = std::min(text.find_first_not_of("0123456789", word.size()), text.size());
  const std::string_view digits = text.substr(word.size(), end - word.size());
  if (!digits.empty()) text.remove_prefix(end);
  return digits;
}

bool ends_in_numbered(std::string_view symbol, std::string_view word) {
  std::string_view rest = symbol.substr(std::min(symbol.rfind("__"), symbol.size()));
  return !take_numbered(rest, word).empty() && rest.empty();
}

}  // namespace

bool is_xc_plumbing(std::string_view symbol) {
  return std::ranges::any_of(
      std::array{"__xc_call", "__xc_copy", "__xc_fetch", "__xc_store", "__xc_resume", "__xc_answer",
                 "__xc_notify", "__xc_begin_task", "__xc_start_task", "__xc_block", "__xc_await",
                 "__xc_yield", "__xc_idle", "__xc_run_group", "__xc_wait", "__xc_event", "__xc_enabled",
                 "__xc_offer_calls", "__xc_outlast_calls"},
      [&](const char* start) { return symbol.starts_with(start); });
}

std::string_view xc_version_symbol(std::string_view symbol) {
  const std::size_t mark = symbol.find(xc_version_mark);
  if (mark == std::string_view::npos) return {};
  const std::string_view values = symbol.substr(mark + xc_version_mark.size());
  std::string_view rest = values;
  for (bool more = true; more;) {
    const bool is_unfixed = rest.starts_with("_x");
    if (is_unfixed) rest.remove_prefix(2);
    more = is_unfixed || !take_numbered(rest, "_").empty() || !take_numbered(rest, "_m").empty();
  }
  const bool ends_there = rest.empty() || rest.starts_with("__") || rest.starts_with('.');
  return rest != values && ends_there ? symbol.substr(0, symbol.size() - rest.size()) : std::string_view();
}

std::string_view xc_general_symbol(std::string_view symbol) {
  return xc_version_symbol(symbol).empty() ? symbol : symbol.substr(0, symbol.find(xc_version_mark));
}

bool is_xc_case(std::string_view symbol) { return ends_in_numbered(symbol, "__case"); }

bool is_xc_frame_routine(std::string_view symbol) { return ends_in_numbered(symbol, "__frame"); }

std::string xc_source_name(std::string_view symbol) {
  if (symbol.starts_with("_Z")) return cxx_name(symbol);
  const std::size_t mark = symbol.rfind("__");
  if (mark == std::string_view::npos || mark == 0) return std::string(symbol);
  constexpr std::string_view dot = "__dot__";
  if (const std::size_t at = symbol.find(dot); at != std::string_view::npos && mark < at + dot.size() + 1)
    return fmt::format("{}.{}", symbol.substr(0, at), symbol.substr(at + dot.size()));
  std::string_view rest = symbol.substr(mark + 2);

  std::string name = xc_source_name(symbol.substr(0, mark));
  if (xc_version_symbol(symbol) == symbol) return name;
  if (rest == "start") return fmt::format("start-up of {}", name);
  for (const std::string_view ending :
       {"enable", "take", "serve", "others", "task", "body", "bounded", "unbounded"}) {
    if (rest == ending) return name;
  }
  if (!take_numbered(rest, "par").empty()) {
    if (rest.empty()) return fmt::format("par in {}", name);
    if (rest == ".done") return fmt::format("finished branch of par in {}", name);
    const std::string_view branch = take_numbered(rest, "_thread");
    if (rest.empty()) return fmt::format("branch {} of par in {}", branch, name);
  } else if (!take_numbered(rest, "frame").empty()) {
    if (rest.empty() || rest == "_body1") return name;
    if (!take_numbered(rest, "_task").empty() && rest.empty()) return fmt::format("task of par in {}", name);
  } else if (!take_numbered(rest, "tile").empty() || !take_numbered(rest, "call").empty() ||
             !take_numbered(rest, "case").empty() || !take_numbered(rest, "task_calls").empty() ||
             !take_numbered(rest, "task_locked_calls").empty()) {
    if (rest.empty()) return name;
  }
  return std::string(symbol);
}

std::string source_signature(std::string_view symbol) {
  return symbol.starts_with("_Z") ? cxx_signature(symbol) : xc_source_name(symbol);
}

}  // namespace isa
