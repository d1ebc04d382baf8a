// Cuts the preprocessor's output into tokens. Line markers become each token's file and line. A #pragma may
// stand anywhere, so it is no token: it hangs on the token after it, where the parser looks for it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "toolchain/xc/diagnostics.hpp"

namespace toolchain::xc {

struct SourceFile {
  std::string name;
  bool is_system = false;
};

struct Pragma;

struct Token {
  enum class Kind : std::uint8_t { identifier, keyword, number, character, string, punctuator, end };

  Kind kind = Kind::end;
  std::string_view text;
  const SourceFile* file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  unsigned occurrence = 0;
  unsigned span = 0;               // from an opening bracket to its partner, in tokens; 0 if it has none
  const Pragma* pragma = nullptr;  // the last one before this token

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_identifier() const { return kind == Kind::identifier; }
  Place place() const { return {file->name, line, column, std::string(text), occurrence}; }
};

struct Pragma {
  std::vector<Token> words;  // starting with `pragma`
  const Pragma* previous = nullptr;
};

struct Tokens {
  std::vector<Token> list;  // ends with one of kind `end`
  std::deque<SourceFile> files;
  std::deque<Pragma> pragmas;
};

// The tokens point into `text`.
void tokenize(std::string_view text, Tokens& tokens);

// The length of the token that starts the text, at least 1.
std::size_t token_length(std::string_view text);

// The bytes that a string or character literal stands for.
std::string literal_bytes(const Token& literal);

// A string literal, for C or for the assembler, that stands for these bytes.
std::string string_literal(std::string_view bytes);

template <typename... Args>
[[noreturn]] void fault(const Token& at, fmt::format_string<Args...> text, Args&&... args) {
  throw Fault{at.place(), fmt::format(text, std::forward<Args>(args)...), {}};
}

}  // namespace toolchain::xc
