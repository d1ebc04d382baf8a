#include "toolchain/driver/header_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <string_view>

#include "isa/text.hpp"

namespace toolchain::driver {
namespace {

namespace fs = std::filesystem;

// The name in `#include "name"` or `#include <name>`, or nothing for any other line.
std::string_view included_name(std::string_view line) {
  for (const std::string_view word : {"#", "include"}) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with(word)) return {};
    line.remove_prefix(word.size());
  }
  const std::size_t open = line.find_first_of("\"<");
  if (open == std::string_view::npos) return {};
  line.remove_prefix(open + 1);
  return line.substr(0, line.find_first_of("\">"));
}

// The path, from the folder, of what Windows would find by that name.
std::optional<fs::path> true_spelling(const fs::path& folder, std::string name) {
  std::ranges::replace(name, '\\', '/');
  fs::path found;
  for (const fs::path& part : fs::path(name)) {
    const auto is_it = [&](const fs::path& entry) {
      return isa::lower_case(entry.filename().string()) == isa::lower_case(part.string());
    };
    std::error_code ignored;
    if (fs::exists(folder / found / part, ignored)) {
      found /= part;
      continue;
    }
    const auto entry = std::find_if(fs::directory_iterator(folder / found, ignored), {}, is_it);
    if (entry == fs::directory_iterator()) return std::nullopt;
    found /= entry->path().filename();
  }
  return found;
}

void check(const fs::path& file, std::vector<fs::path> folders, std::set<fs::path>& seen) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored) || !seen.insert(fs::canonical(file, ignored)).second) return;
  folders.front() = file.has_parent_path() ? file.parent_path() : ".";
  std::ifstream text(file);
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    const std::string name(included_name(line));
    if (name.empty()) continue;
    const auto holds_it = [&](const fs::path& folder) { return fs::exists(folder / name, ignored); };
    if (const auto folder = std::ranges::find_if(folders, holds_it); folder != folders.end()) {
      check(*folder / name, folders, seen);
      continue;
    }
    for (const fs::path& folder : folders) {
      const std::optional<fs::path> spelling = true_spelling(folder, name);
      if (!spelling) continue;
      fmt::print(stderr, "{}:{}: note: capitals and slashes count here, so write '{}' for '{}'\n",
                 file.string(), number, isa::printable(spelling->string()), isa::printable(name));
      break;
    }
  }
}

}  // namespace

void note_misspelt_headers(const std::string& source, const std::vector<std::string>& include_folders) {
  std::vector<fs::path> folders(1);  // the first is that of the file which is being read
  folders.insert(folders.end(), include_folders.begin(), include_folders.end());
  std::set<fs::path> seen;
  check(source, folders, seen);
}

}  // namespace toolchain::driver
