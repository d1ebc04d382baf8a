#include "toolchain/xc/tree/diagnostics.hpp"

#include <sys/stat.h>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "toolchain/xc/tree/token.hpp"

namespace toolchain::xc {
namespace {

constexpr std::size_t longest_line_shown = 1000;

// A file that has gone, or that a #line made up, has no lines to show.
std::vector<std::string> lines_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  std::string text;
  try {
    text = isa::read_text(path);
  } catch (const isa::Error&) {
    return {};
  }
  std::vector<std::string> lines(1);
  for (char c : text) {
    if (c == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += c;
    }
  }
  return lines;
}

// The token itself if the line has it. If it came out of a macro, the nearest token before where it ended up.
std::size_t offset_in(std::string_view line, const Place& place) {
  std::size_t nearest = 0;
  unsigned earlier = place.occurrence;
  for (std::size_t at = 0; at < line.size() && !line.substr(at).starts_with("//");) {
    const std::string_view rest = line.substr(at);
    if (rest[0] == ' ' || rest[0] == '\t') {
      ++at;
    } else if (rest.starts_with("/*")) {
      const std::size_t end = line.find("*/", at + 2);
      at = end == std::string_view::npos ? line.size() : end + 2;
    } else {
      const std::size_t length = token_length(rest);
      if (rest.substr(0, length) == place.spelling && earlier-- == 0) return at;
      if (at < place.column) nearest = at;
      at += length;
    }
  }
  return nearest;
}

// Tabs are kept, and the later bytes of a UTF-8 character take no room, so that the caret lines up.
std::string caret_under(std::string_view before) {
  std::string caret;
  for (char c : before) {
    if ((c & 0xC0) != 0x80) caret += c == '\t' ? '\t' : ' ';
  }
  return caret + '^';
}

}  // namespace

void Diagnostics::error(const Fault& fault) {
  ++errors_;
  if (!is_new(fault.place, fault.text)) return;
  add(fault.place, "error", fault.text);
  for (const Note& note : fault.notes) add(note.place, "note", note.text);
}

void Diagnostics::warning(const Place& place, std::string_view text) {
  if (silence_warnings || !is_new(place, text)) return;
  errors_ += warnings_are_errors;
  add(place, warnings_are_errors ? "error" : "warning", text);
}

std::string Diagnostics::position(const Place& place) {
  const std::string_view line = source_line(place);
  const std::size_t column = line.empty() ? place.column : offset_in(line, place) + 1;
  return fmt::format("{}:{}:{}", place.file, place.line, column);
}

bool Diagnostics::is_new(const Place& place, std::string_view text) {
  return given_.insert(fmt::format("{}:{}:{}: {}", place.file, place.line, place.column, text)).second;
}

void Diagnostics::add(const Place& place, std::string_view severity, std::string_view text) {
  text_ += fmt::format("{}: {}: {}\n", position(place), severity, text);
  const std::string_view line = source_line(place);
  if (!line.empty())
    text_ += fmt::format("{}\n{}\n", line, caret_under(line.substr(0, offset_in(line, place))));
}

std::string_view Diagnostics::source_line(const Place& place) {
  auto [file, is_unread] = files_.try_emplace(place.file);
  if (is_unread) file->second = lines_of(place.file);
  if (place.line == 0 || place.line > file->second.size()) return {};
  const std::string& line = file->second[place.line - 1];
  return line.size() <= longest_line_shown ? line : std::string_view();
}

}  // namespace toolchain::xc
