// Messages in clang's form, with the user's own line and a caret.
//
// The preprocessor keeps line numbers but not columns: it drops comments, squeezes spaces and expands macros.
// So a place also remembers its token's spelling, and the column is found again in the file itself.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace toolchain::xc {

// No more are reported.
inline constexpr int max_errors = 20;

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;  // in the preprocessed line
  std::string spelling;
  unsigned occurrence = 0;  // how many tokens of that spelling come earlier in the line
};

struct Note {
  Place place;
  std::string text;
};

// Thrown at a fault in the program.
struct Fault {
  Place place;
  std::string text;
  std::vector<Note> notes;
};

class Diagnostics {
 public:
  void error(const Fault& fault);
  void warning(const Place& place, std::string_view text);
  void note(const Place& place, std::string_view text) { add(place, "note", text); }

  // "file:line:column"
  std::string position(const Place& place);

  const std::string& text() const { return text_; }
  int errors() const { return errors_; }

  bool silence_warnings = false;
  bool warnings_are_errors = false;

 private:
  bool is_new(const Place& place, std::string_view text);
  void add(const Place& place, std::string_view severity, std::string_view text);
  std::string_view source_line(const Place& place);

  std::map<std::string, std::vector<std::string>> files_;
  std::set<std::string> given_;  // the versions of a function share their text, and so their faults
  std::string text_;
  int errors_ = 0;
};

}  // namespace toolchain::xc
