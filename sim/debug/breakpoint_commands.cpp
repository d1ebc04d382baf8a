// Setting, listing and removing breakpoints and watchpoints.
#include <algorithm>
#include <charconv>
#include <sstream>

#include "isa/error.hpp"
#include "isa/text.hpp"
#include "sim/debug/commands.hpp"
#include "sim/debug/expression.hpp"
#include "sim/debug/source.hpp"

namespace sim::debug {
namespace {

// Removes "KEYWORD ..." from the end of the text, and gives what followed the keyword.
std::string take_clause(std::string& text, const std::string& keyword) {
  const std::size_t at = (' ' + text).find(' ' + keyword + ' ');
  if (at == std::string::npos) return "";
  std::string clause(trimmed(text.substr(at + keyword.size())));
  text = std::string(trimmed(text.substr(0, at)));
  return clause;
}

Breakpoint with_clauses(Command& c) {
  Breakpoint breakpoint{c.state.last_number + 1, c.argument, c.state.focus.tile};
  breakpoint.condition = take_clause(breakpoint.text, "if");
  if (const std::string thread = take_clause(breakpoint.text, "thread"); !thread.empty()) {
    breakpoint.thread = c.number(thread);
    if (breakpoint.thread >= c.tile().thread_count())
      isa::fail("there is no thread {}", isa::printable(thread));
  }
  return breakpoint;
}

// Each tile has only the code that it reaches.
unsigned line_with_code_on_any_tile(const Run& run, const std::string& file, unsigned line) {
  unsigned nearest = ~0U;
  for (unsigned index = 0; index < run.tile_count(); ++index) {
    if (const Run::LoadedTile* tile = run.tile(index))
      nearest = std::min(nearest, line_with_code(tile->view.program(), file, line));
  }
  return nearest;
}

std::vector<Address> resolve(const Command& c, const Program& program, const std::string& place) {
  const bool is_in_focus = &program == &c.program();
  if (place.empty() || place.starts_with('*')) {
    if (!is_in_focus) return {};
    return {Address{static_cast<Word>(c.number(place.empty() ? "$pc" : place.substr(1)))}};
  }
  const std::size_t digits = place.rfind(':') + 1;
  unsigned line = 0;
  if (std::from_chars(place.data() + digits, place.data() + place.size(), line).ptr ==
      place.data() + place.size()) {
    const std::string file = digits != 0 ? place.substr(0, digits - 1)
                                         : std::string(c.current_line().value_or(isa::SourceLine{"?"}).path);
    return addresses_of_line(program, file, line_with_code_on_any_tile(c.run, file, std::max(line, 1U)));
  }
  std::vector<Address> addresses = functions_named(program, place);
  for (Address& address : addresses) address = after_prologue(program, address);
  return addresses;
}

std::string summary(const Command& c, const Breakpoint& breakpoint) {
  const TileView& tile = c.run.tile(breakpoint.tile)->view;
  const Address address = breakpoint.addresses.front();
  std::string text = breakpoint.watched_bytes != 0
                         ? fmt::format("Watchpoint {}: {}, {} bytes at {:#x}", breakpoint.number,
                                       breakpoint.text, breakpoint.watched_bytes, raw(address))
                         : fmt::format("Breakpoint {} at {:#x}: {}", breakpoint.number, raw(address),
                                       tile.program().describe(address));
  if (breakpoint.addresses.size() > 1) text += fmt::format(" and {} more", breakpoint.addresses.size() - 1);
  if (c.run.tile_count() > 1) text += " on " + tile.name();
  if (breakpoint.thread != Breakpoint::any_thread) text += fmt::format(", thread {}", breakpoint.thread);
  if (!breakpoint.condition.empty()) text += ", if " + breakpoint.condition;
  return text + (breakpoint.is_temporary ? ", once" : "") + (breakpoint.is_enabled ? "" : " (disabled)");
}

unsigned breakpoint_number(const Command& c, const std::string& word) {
  const std::int64_t number = c.number(word);
  if (std::ranges::count(c.state.breakpoints, number, &Breakpoint::number) == 0)
    isa::fail("there is no breakpoint {}", number);
  return number;
}

void add(Command& c, const Breakpoint& breakpoint) {
  c.state.last_number = breakpoint.number;
  c.state.breakpoints.push_back(breakpoint);
  c.say("{}", summary(c, breakpoint));
}

}  // namespace

void set_breakpoint(Command& c) {
  Breakpoint breakpoint = with_clauses(c);
  breakpoint.is_temporary = c.name != "break";
  if (c.name == "start") breakpoint.text = "main";
  for (breakpoint.tile = 0; breakpoint.tile < c.run.tile_count(); ++breakpoint.tile) {
    const Run::LoadedTile* tile = c.run.tile(breakpoint.tile);
    if (!tile) continue;
    breakpoint.addresses = resolve(c, tile->view.program(), breakpoint.text);
    if (!breakpoint.addresses.empty()) add(c, breakpoint);
  }
  if (c.state.last_number != breakpoint.number) {
    isa::fail("there is no code for '{}'; name a function, a line of a file built with -g, or *ADDRESS",
              isa::printable(breakpoint.text));
  }
}

void set_watchpoint(Command& c) {
  Breakpoint watch = with_clauses(c);
  Scope scope(c.run, c.state.focus);
  const Value value = evaluate(scope, watch.text);
  if (!value.address || value.type->size == 0 ||
      !c.tile().memory().contains(*value.address, value.type->size)) {
    isa::fail("only memory can be watched, such as a variable or *ADDRESS");
  }
  watch.addresses = {*value.address};
  watch.watched_bytes = value.type->size;
  watch.is_signed = value.type->is_signed;
  add(c, watch);
}

void set_condition(Command& c) {
  const std::string first = c.argument.substr(0, c.argument.find_first_of(" \t"));
  const unsigned number = breakpoint_number(c, first);
  for (Breakpoint& breakpoint : c.state.breakpoints) {
    if (breakpoint.number != number) continue;
    breakpoint.condition = trimmed(c.argument.substr(first.size()));
    c.say("{}", summary(c, breakpoint));
  }
}

void clear_breakpoints(Command& c) {
  const auto is_there = [&](const Breakpoint& breakpoint) {
    const std::vector<Address> place = resolve(c, c.run.tile(breakpoint.tile)->view.program(), c.argument);
    return breakpoint.watched_bytes == 0 &&
           std::ranges::find_first_of(place, breakpoint.addresses) != place.end();
  };
  if (std::erase_if(c.state.breakpoints, is_there) == 0) isa::fail("there is no breakpoint there");
}

void change_breakpoints(Command& c) {
  std::vector<unsigned> numbers;
  std::istringstream words(c.argument);
  for (std::string word; words >> word;) numbers.push_back(breakpoint_number(c, word));
  const auto is_named = [&](const Breakpoint& breakpoint) {
    return numbers.empty() || std::ranges::count(numbers, breakpoint.number) != 0;
  };
  if (c.name == "delete") std::erase_if(c.state.breakpoints, is_named);
  for (Breakpoint& breakpoint : c.state.breakpoints) {
    if (is_named(breakpoint)) breakpoint.is_enabled = c.name == "enable";
  }
}

void list_breakpoints(Command& c) {
  for (const Breakpoint& breakpoint : c.state.breakpoints) c.say("{}", summary(c, breakpoint));
  if (c.state.breakpoints.empty()) c.say("There are no breakpoints or watchpoints.");
}

}  // namespace sim::debug
