// One statement, as tokens, with a cursor for the parser that reads it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace toolchain::assembler {

struct Position {
  std::uint32_t file = 0;  // an index into Object::sources
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

// The lexer finds no fault with anything, because it also reads text that is skipped. A malformed number or
// an unclosed string is reported when its value is asked for.
struct Token {
  enum class Kind : std::uint8_t { end, name, number, string, character, punctuation };

  Kind kind = Kind::end;
  std::string_view text;  // a view into the source, quotes included
  Position position;

  bool is(std::string_view mark) const { return kind == Kind::punctuation && text == mark; }
  bool is_word(std::string_view lower_case) const;  // a name or number, in either case
  bool at_end() const { return kind == Kind::end; }

  std::int64_t number() const;  // of a number or a character
  std::string string() const;   // with its escapes replaced
  std::string describe() const;
};

// Assembly goes on at the next statement, unless a limit was passed.
struct SourceError {
  Token token;
  std::string message;
  bool fatal = false;
};

template <typename... Args>
[[noreturn]] void reject(const Token& token, fmt::format_string<Args...> message, Args&&... args) {
  throw SourceError{token, fmt::format(message, std::forward<Args>(args)...)};
}

template <typename... Args>
[[noreturn]] void give_up(const Token& token, fmt::format_string<Args...> message, Args&&... args) {
  throw SourceError{token, fmt::format(message, std::forward<Args>(args)...), true};
}

// The source text from the start of one token to the end of another.
std::string_view text_between(const Token& first, const Token& last);

struct Statement {
  std::vector<Token> tokens;  // the last one is always an `end`
  std::size_t cursor = 0;

  const Token& first() const { return tokens.front(); }
  const Token& peek(std::size_t ahead = 0) const {
    return tokens[std::min(cursor + ahead, tokens.size() - 1)];
  }
  const Token& take() { return tokens[at_end() ? cursor : cursor++]; }
  bool at_end() const { return tokens[cursor].at_end(); }

  bool accept(std::string_view mark);
  void expect(std::string_view mark);
  void expect_end() const;
  [[noreturn]] void expected(std::string_view what) const;

  std::string take_string();
  std::string take_name();        // bare or in quotes
  std::string_view take_field();  // the text up to the next comma that is outside any brackets
};

}  // namespace toolchain::assembler
