#include "sim/debug/source.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "isa/format/cxx_names.hpp"
#include "isa/format/migration_map.hpp"
#include "isa/format/xc_names.hpp"

namespace sim::debug {
namespace {

namespace fs = std::filesystem;

std::span<const isa::LineRow> rows_from(const Program& program, Address address) {
  if (!program.elf()) return {};
  const std::vector<isa::LineRow>& rows = program.debug_info()->lines();
  return {std::ranges::lower_bound(rows, address, {}, &isa::LineRow::address), rows.end()};
}

bool is_named(std::string_view path, std::string_view file) {
  if (isa::SourceLine{path}.file() != isa::SourceLine{file}.file()) return false;
  if (!file.starts_with('/')) {
    return path == file || (path.ends_with(file) &&
                            isa::SourceLine{path.substr(0, path.size() - file.size())}.file().empty());
  }
  // If the recorded file has gone, the sources have been moved, and the name is all that there is to go by.
  std::error_code absent;
  return path == file || fs::equivalent(path, file, absent) || !fs::exists(path, absent);
}

// XC gives each tile its own part of `main`, and a task a form in which it shares a thread. A function may
// also have versions, and a second entry for the bounds of pointers.
std::string name_in_source(std::string_view symbol) {
  if (const std::size_t suffix = symbol.find("__tile"); suffix != symbol.npos && suffix != 0)
    return std::string(symbol.substr(0, suffix));
  for (const std::string_view suffix : {"__bounded", "__task"}) {
    if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
  }
  if (isa::xc_version_symbol(symbol) == symbol) symbol = isa::xc_general_symbol(symbol);
  return std::string(isa::source_function(symbol));
}

// An XC function that takes pointers has its body in its second entry. A weak one only leads to a C function.
bool only_leads_on(const isa::ElfFile& elf, const isa::ElfSymbol& entry) {
  const auto is_weak = [](const isa::ElfSymbol& symbol) {
    return symbol.binding == isa::ElfSymbol::Binding::weak;
  };
  if (entry.name.ends_with("__bounded")) return is_weak(entry);
  const isa::ElfSymbol* bounded = elf.symbol(std::string(entry.name) + "__bounded");
  return bounded && !is_weak(*bounded);
}

// Those of "dsp::Filter<8>::push" are dsp, Filter and push.
std::vector<std::string> identifiers_in(std::string_view name) {
  std::vector<std::string> words(1);
  for (const unsigned char c : name) {
    std::isalnum(c) != 0 || c == '_' ? words.back().push_back(static_cast<char>(c)) : words.push_back("");
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word.front() <= '9'; });
  return words;
}

}  // namespace

SourcePlace source_place(const std::optional<isa::SourceLine>& line) {
  return line ? SourcePlace{std::string(line->path), line->line} : SourcePlace{};
}

std::string path_on_host(const std::string& recorded) {
  std::error_code absent;
  const fs::path name = isa::SourceLine{recorded}.file();
  const bool has_moved = !fs::exists(recorded, absent) && fs::is_regular_file(name, absent);
  return fs::absolute(has_moved ? name : fs::path(recorded), absent).lexically_normal();
}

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

std::vector<Address> statements_in(const Program& program, Address function) {
  std::vector<Address> addresses;
  for (const isa::LineRow& row : rows_from(program, after_prologue(program, function))) {
    if (program.function_start(row.address) != function) break;
    if (row.is_statement && row.source.line != 0) addresses.push_back(row.address);
  }
  return addresses;
}

SourceIndex::SourceIndex(const Program& program) : program_(program) {
  if (!program.elf()) return;
  for (const isa::ElfSymbol& symbol : program.elf()->symbols()) {
    const isa::ElfSection* section =
        symbol.absolute() ? nullptr : program.elf()->section_at(symbol.address());
    if (!section || !section->executable() || only_leads_on(*program.elf(), symbol)) continue;
    const Function function{name_in_source(symbol.name), symbol.address()};
    for (const std::string& word : identifiers_in(isa::cxx_name(function.name)))
      functions_.emplace(word, function);
  }
  for (const isa::LineRow& row : rows_from(program, Address{})) {
    if (!row.is_statement || row.source.line == 0) continue;
    statements_[row.source.path].emplace(row.source.line, row.address);
    // The code of an inlined call has the lines of the callee, but is also part of the line that calls it.
    for (const isa::InlinedCall& call : program.inlined_at(row.address))
      statements_[call.site.path].emplace(call.site.line, row.address);
  }
}

std::vector<Address> SourceIndex::functions_named(const std::string& name) const {
  if (!program_.elf()) return {};
  std::vector<Address> entries;
  const std::vector<std::string> words = identifiers_in(name.substr(0, name.find('(', 1)));
  for (auto [entry, end] = functions_.equal_range(words.empty() ? "" : words.back()); entry != end; ++entry) {
    const auto& [symbol, address] = entry->second;
    if (isa::is_cxx_named(symbol, name) && std::ranges::count(entries, address) == 0)
      entries.push_back(address);
  }
  // A function that can migrate is entered through a stub, which has no source.
  const auto lacks_source = [&](Address entry) { return !program_.line_at(after_prologue(program_, entry)); };
  if (!std::ranges::all_of(entries, lacks_source)) std::erase_if(entries, lacks_source);
  return entries;
}

std::vector<std::string_view> SourceIndex::files_named(std::string_view file) const {
  std::vector<std::string_view> paths;
  for (const auto& [path, lines] : statements_) {
    if (is_named(path, file)) paths.push_back(path);
  }
  return paths;
}

unsigned SourceIndex::line_with_code(std::string_view file, unsigned line) const {
  unsigned nearest = ~0U;
  for (const std::string_view path : files_named(file)) {
    const auto& lines = statements_.at(path);
    if (const auto found = lines.lower_bound(line); found != lines.end())
      nearest = std::min(nearest, found->first);
  }
  return nearest;
}

std::vector<Address> SourceIndex::addresses_of_line(std::string_view file, unsigned line) const {
  std::map<Address, Address> by_function;
  for (const std::string_view path : files_named(file)) {
    for (auto [row, end] = statements_.at(path).equal_range(line); row != end; ++row) {
      if (const auto function = program_.function_start(row->second))
        by_function.try_emplace(*function, std::max(row->second, after_prologue(program_, *function)));
    }
  }
  std::vector<Address> addresses;
  for (const auto& [function, address] : by_function) addresses.push_back(address);
  return addresses;
}

}  // namespace sim::debug
