// Setting, listing and removing breakpoints and watchpoints.
#include <algorithm>
#include <sstream>

#include "isa/error.hpp"
#include "sim/debug/console/commands.hpp"
#include "sim/debug/places.hpp"

namespace sim::debug {
namespace {

using Kind = Breakpoint::Kind;

// Removes "KEYWORD ..." from the end of the text, and gives what followed the keyword.
std::string take_clause(std::string& text, const std::string& keyword) {
  const std::size_t at = (' ' + text).find(' ' + keyword + ' ');
  if (at == std::string::npos) return "";
  std::string clause(trimmed(text.substr(at + keyword.size())));
  text = std::string(trimmed(text.substr(0, at)));
  return clause;
}

Breakpoint with_clauses(const Command& c) {
  Breakpoint breakpoint{.text = c.argument};
  breakpoint.condition = take_clause(breakpoint.text, "if");
  if (const std::string thread = take_clause(breakpoint.text, "thread"); !thread.empty()) {
    const std::uint64_t number = c.number(thread);
    if (number >= c.console.board.threads) isa::fail("there is no thread {}", isa::printable(thread));
    breakpoint.thread = number;
  }
  return breakpoint;
}

void show(const Command& c, const Breakpoint& breakpoint) {
  for (const Site& site : breakpoint.sites) {
    const Word address = raw(site.addresses.front());
    std::string text =
        breakpoint.kind == Kind::code
            ? fmt::format("Breakpoint {} at {:#x}: {}", breakpoint.number, address, site.description)
            : fmt::format("Watchpoint {}: {}, {} bytes at {:#x}", breakpoint.number, breakpoint.text,
                          breakpoint.watched.bytes, address);
    if (site.addresses.size() > 1) text += fmt::format(" and {} more", site.addresses.size() - 1);
    if (c.console.board.tiles.size() > 1) text += " on " + c.console.board.tiles[site.tile];
    if (breakpoint.kind == Kind::read || breakpoint.kind == Kind::access)
      text += breakpoint.kind == Kind::read ? ", for loads" : ", for loads and stores";
    if (breakpoint.thread != Breakpoint::any_thread) text += fmt::format(", thread {}", breakpoint.thread);
    if (!breakpoint.condition.empty()) text += ", if " + breakpoint.condition;
    c.say("{}{}{}", text, breakpoint.is_temporary ? ", once" : "",
          breakpoint.is_enabled ? "" : " (disabled)");
  }
}

unsigned breakpoint_number(const Command& c, const std::string& word) {
  const std::int64_t number = c.number(word);
  if (number >> 32 != 0 || !c.target.breakpoints().contains(number))
    isa::fail("there is no breakpoint {}", number);
  return number;
}

bool overlap(const Site& a, const Site& b) {
  return a.tile == b.tile && std::ranges::find_first_of(a.addresses, b.addresses) != a.addresses.end();
}

}  // namespace

void set_breakpoint(Command& c) {
  Breakpoint breakpoint = with_clauses(c);
  breakpoint.is_temporary = c.name != "break";
  if (c.name == "start") breakpoint.text = "main";
  breakpoint.sites = c.target.look(sites_of, c.focus(), breakpoint.text);
  show(c, c.target.add(std::move(breakpoint)));
}

void set_watchpoint(Command& c) {
  Breakpoint watch = with_clauses(c);
  watch.kind = c.name == "rwatch" ? Kind::read : c.name == "awatch" ? Kind::access : Kind::change;
  watch.lay_on(c.target.look(extent_of, VariablePath{.focus = c.focus(), .expression = watch.text}, false));
  show(c, c.target.add(std::move(watch)));
}

void set_condition(Command& c) {
  const std::string first = c.argument.substr(0, c.argument.find_first_of(" \t"));
  Breakpoint& breakpoint = c.target.edit(breakpoint_number(c, first));
  breakpoint.condition = trimmed(c.argument.substr(first.size()));
  show(c, breakpoint);
}

void clear_breakpoints(Command& c) {
  const std::vector<Site> place = c.target.look(sites_of, c.focus(), c.argument);
  std::vector<unsigned> numbers;
  for (const auto& [number, breakpoint] : c.target.breakpoints()) {
    if (breakpoint.kind == Kind::code &&
        std::ranges::find_first_of(place, breakpoint.sites, overlap) != place.end())
      numbers.push_back(number);
  }
  if (numbers.empty()) isa::fail("there is no breakpoint there");
  for (const unsigned number : numbers) c.target.remove(number);
}

void change_breakpoints(Command& c) {
  std::vector<unsigned> numbers;
  std::istringstream words(c.argument);
  for (std::string word; words >> word;) numbers.push_back(breakpoint_number(c, word));
  if (numbers.empty()) {
    for (const auto& [number, breakpoint] : c.target.breakpoints()) numbers.push_back(number);
  }
  for (const unsigned number : numbers) {
    if (c.name == "delete") {
      c.target.remove(number);
    } else {
      c.target.edit(number).is_enabled = c.name == "enable";
    }
  }
}

void list_breakpoints(Command& c) {
  for (const auto& [number, breakpoint] : c.target.breakpoints()) show(c, breakpoint);
  if (c.target.breakpoints().empty()) c.say("There are no breakpoints or watchpoints.");
}

}  // namespace sim::debug
