// Cuts one text into statements. A statement ends at a newline or a semicolon; a label and each brace of a
// bundle is a statement by itself. The C preprocessor's line markers are obeyed, so that positions are those
// of the file that the user wrote.
#pragma once

#include <functional>
#include <string>

#include "toolchain/assembler/statement.hpp"

namespace toolchain::assembler {

class Lexer {
 public:
  // Gives a file name its index.
  using FileNumbering = std::function<std::uint32_t(const std::string&)>;

  // The text starts at the beginning of the line `start`. Tokens point into it, so a lexer is never moved.
  Lexer(std::string text, Position start, FileNumbering number_file);
  Lexer(const Lexer&) = delete;

  // Reads the next statement that is not empty. False at the end of the text.
  bool next(Statement& statement);

  // Starts again from the top.
  void rewind();

  // The line of this text that holds the token, and the token's index in it.
  std::pair<std::string_view, std::size_t> line_around(const Token& token) const;

 private:
  Token next_token();
  void skip_blanks();
  void skip_line_comment();
  void skip_block_comment();
  void read_line_marker(std::string_view comment);
  void pass_newline();
  Token::Kind scan();
  void scan_quoted();
  Token token_from(const char* start, Token::Kind kind) const;

  const std::string text_;  // its terminating null is the sentinel
  const Position start_;
  FileNumbering number_file_;
  const char* at_ = nullptr;
  const char* line_start_ = nullptr;
  Position position_;
};

bool is_name_character(char c);

}  // namespace toolchain::assembler
