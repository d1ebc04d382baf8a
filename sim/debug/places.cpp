#include "sim/debug/places.hpp"

#include <algorithm>
#include <charconv>

#include "isa/error.hpp"
#include "isa/text.hpp"
#include "sim/debug/present.hpp"
#include "sim/debug/variables.hpp"

namespace sim::debug {
namespace {

Site site(const Present& present, unsigned tile, std::vector<Address> addresses) {
  const Program& program = present.program(tile);
  const Address first = addresses.front();
  return {tile, std::move(addresses), program.describe(first), source_place(program.line_at(first))};
}

// A line with no code stands for the next that has some. Each tile has only the code that it reaches.
std::vector<Site> sites_of_line(const Present& present, const std::string& file, unsigned line) {
  unsigned nearest = ~0U;
  for (const unsigned tile : present.loaded_tiles())
    nearest = std::min(nearest, present.sources(tile).line_with_code(file, line));
  std::vector<Site> sites;
  for (const unsigned tile : present.loaded_tiles()) {
    std::vector<Address> addresses = present.sources(tile).addresses_of_line(file, nearest);
    if (addresses.empty()) continue;
    Site& found = sites.emplace_back(site(present, tile, std::move(addresses)));
    // A line that begins with an inlined call keeps its breakpoint, though the address is in the callee.
    for (const isa::InlinedCall& call : present.program(tile).inlined_at(found.addresses.front())) {
      if (call.site.line == nearest && call.site.file() == isa::SourceLine{file}.file())
        found.source = source_place(call.site);
    }
  }
  return sites;
}

std::vector<Site> sites_of_function(const Present& present, const std::string& name) {
  std::vector<Site> sites;
  for (const unsigned tile : present.loaded_tiles()) {
    std::vector<Address> addresses = present.sources(tile).functions_named(name);
    for (Address& address : addresses) address = after_prologue(present.program(tile), address);
    if (!addresses.empty()) sites.push_back(site(present, tile, std::move(addresses)));
  }
  return sites;
}

}  // namespace

Site site_at(const Present& present, unsigned tile, Address address) {
  if (!present.tile(tile).memory().can_execute(address))
    isa::fail("no instruction can begin at {:#x}", raw(address));
  return site(present, tile, {address});
}

std::vector<Site> sites_of(const Present& present, const Focus& focus, const std::string& place) {
  if (place.empty() || place.starts_with('*')) {
    const std::int64_t address = number_of(present, focus, place.empty() ? "$pc" : place.substr(1));
    return {site_at(present, focus.tile, Address{static_cast<Word>(address)})};
  }
  const std::size_t digits = place.rfind(':') + 1;
  const char* const end = place.data() + place.size();
  unsigned line = 0;
  const auto [last, error] = std::from_chars(place.data() + digits, end, line);
  std::vector<Site> sites;
  if (last == end && error == std::errc{}) {
    const std::string file = digits != 0 ? place.substr(0, digits - 1) : current_line(present, focus).path;
    sites = sites_of_line(present, file, std::max(line, 1U));
  } else {
    sites = sites_of_function(present, place);
  }
  if (sites.empty()) {
    isa::fail("there is no code for '{}'; name a function, a line of a file built with -g, or *ADDRESS",
              isa::printable(place));
  }
  return sites;
}

SourcePlace current_line(const Present& present, const Focus& focus) {
  const Program& program = present.program(focus.tile);
  const Address pc = present.frame(focus).pc;
  const auto line = program.own_line_at(pc);
  const bool has_exited = present.run().stop() && present.run().stop()->kind == Stop::Kind::exit;
  if (line && !has_exited && program.function_start(pc) != program.elf()->entry()) return source_place(line);
  const SourcePlace main = line_of_function(present, focus.tile, "main");
  return main.line != 0 ? main : source_place(line);
}

SourcePlace line_of_function(const Present& present, unsigned tile, const std::string& name) {
  const std::vector<Address> entries = present.sources(tile).functions_named(name);
  return entries.empty() ? SourcePlace{} : source_place(present.program(tile).line_at(entries.front()));
}

SourcePlace first_line_in(const Present& present, unsigned tile, const std::string& file) {
  const std::vector<std::string_view> paths = present.sources(tile).files_named(file);
  return paths.empty() ? SourcePlace{} : SourcePlace{std::string(paths.front()), 1};
}

}  // namespace sim::debug
