#include "sim/debug/source.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/text.hpp"

namespace sim::debug {
namespace {

std::span<const isa::LineRow> rows_from(const Program& program, Address address) {
  if (!program.elf()) return {};
  const std::vector<isa::LineRow>& rows = program.debug_info()->lines();
  return {std::ranges::lower_bound(rows, address, {}, &isa::LineRow::address), rows.end()};
}

bool is_named(std::string_view path, std::string_view file) {
  return path == file ||
         (path.ends_with(file) &&
          std::string_view("/\\").find(path[path.size() - file.size() - 1]) != std::string_view::npos);
}

}  // namespace

Address after_prologue(const Program& program, Address function) {
  for (const isa::LineRow& row : rows_from(program, function)) {
    if (program.function_start(row.address) != function) break;
    if (row.ends_prologue) return row.address;
  }
  return function;
}

const isa::LineRow* statement_at(const Program& program, Address pc) {
  for (const isa::LineRow& row : rows_from(program, pc)) {
    if (row.address != pc) break;
    if (!row.is_statement || row.source.line == 0) continue;
    return pc < after_prologue(program, program.function_start(pc).value_or(pc)) ? nullptr : &row;
  }
  return nullptr;
}

unsigned line_with_code(const Program& program, std::string_view file, unsigned line) {
  unsigned nearest = ~0U;
  for (const isa::LineRow& row : rows_from(program, Address{})) {
    if (row.is_statement && row.source.line >= line && is_named(row.source.path, file))
      nearest = std::min(nearest, row.source.line);
  }
  return nearest;
}

std::vector<Address> addresses_of_line(const Program& program, std::string_view file, unsigned line) {
  std::map<Address, Address> by_function;
  for (const isa::LineRow& row : rows_from(program, Address{})) {
    if (!row.is_statement || row.source.line != line || !is_named(row.source.path, file)) continue;
    if (const auto function = program.function_start(row.address)) {
      by_function.try_emplace(*function, std::max(row.address, after_prologue(program, *function)));
    }
  }
  std::vector<Address> addresses;
  for (const auto& [function, address] : by_function) addresses.push_back(address);
  return addresses;
}

// A program that was built elsewhere may still have its source in the working directory.
std::vector<std::string> source_lines(std::string_view path) try {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) path = isa::SourceLine{path}.file();
  if (!std::filesystem::is_regular_file(path, absent)) return {};
  std::istringstream text(isa::read_text(std::string(path)));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    for (std::size_t tab = 0; (tab = line.find('\t')) != std::string::npos;)
      line.replace(tab, 1, 8 - tab % 8, ' ');
    lines.push_back(isa::printable(line));
  }
  return lines;
} catch (const isa::Error&) {
  return {};
}

}  // namespace sim::debug
