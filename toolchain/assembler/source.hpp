// The stream of statements that get assembled. The directives that only choose or repeat text (macros, loops,
// conditionals and includes) are dealt with here and go no further.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "toolchain/assembler/assembler.hpp"
#include "toolchain/assembler/builder.hpp"
#include "toolchain/assembler/lexer.hpp"
#include "toolchain/assembler/macro.hpp"

namespace toolchain::assembler {

inline constexpr std::size_t max_nesting = 256;  // of macros, loops and includes together
inline constexpr std::size_t max_expansion = std::size_t{16}
                                             << 20;  // bytes of text that they may produce in all

class Source {
 public:
  Source(std::string_view text, const std::string& name, const AssemblerOptions& options, Builder& builder);

  // Reads the next statement to assemble, and tells the builder where it is from. False at the end.
  bool next(Statement& statement);

  // Takes a file name from the statement and finds the file, beside the source or in an include directory.
  std::string take_path(Statement& statement) const;

  // The message for the user, with the line that it is about and the macro calls that led there.
  std::string format(std::string_view severity, const Token& token, std::string_view message) const;

 private:
  enum class InputKind { file, macro, loop };
  struct Input {
    Input(std::string text, Position start, Builder& builder);

    Lexer lexer;
    InputKind kind = InputKind::file;
    Position called_from;
    std::uint64_t repeats_left = 0;
    std::size_t outer_conditions = 0;
  };
  struct Condition {
    Position position;
    bool active = false;
    bool settled = false;  // no later branch may be taken
    bool has_else = false;
  };

  bool read(Statement& statement);
  Origin origin_of(const Token& token) const;
  bool intercept(Statement& statement);
  void enter(InputKind kind, std::string text, Position start, const Token& cause, std::uint64_t count = 1);

  bool conditional(std::string_view directive, Statement& statement);
  bool test(std::string_view directive, Statement& statement);
  bool skipping() const { return !conditions_.empty() && !conditions_.back().active; }

  Macro take_body(const Statement& opening, bool is_loop);
  void define_macro(Statement& statement);
  void call_macro(const Macro& macro, Statement& statement);
  void exit_macro(const Statement& statement);
  void repeat(Statement& statement);
  void iterate(Statement& statement, bool by_character);
  void include(Statement& statement);

  const AssemblerOptions& options_;
  Builder& builder_;
  std::deque<Input> inputs_;
  std::vector<Condition> conditions_;
  std::unordered_map<std::string, Macro> macros_;  // by lower-case name
  std::size_t expanded_ = 0;
  unsigned macro_calls_ = 0;
};

}  // namespace toolchain::assembler
