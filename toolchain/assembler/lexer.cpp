#include "toolchain/assembler/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

namespace toolchain::assembler {
namespace {

using Kind = Token::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }
bool is_brace(char c) { return c == '{' || c == '}'; }

std::size_t operator_length(const char* at) {
  if (at[0] == '$')
    return at[1] == ':' || (at[1] != 0 && std::strchr("MAD", at[1]) && !is_name_character(at[2])) ? 2 : 0;
  constexpr std::array<std::string_view, 8> pairs = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  return std::ranges::find(pairs, std::string_view(at, 2)) != pairs.end() ? 2 : 0;
}

}  // namespace

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '.' || c == '$';
}

Lexer::Lexer(std::string text, Position start, FileNumbering number_file)
    : text_(std::move(text)), start_(start), number_file_(std::move(number_file)) {
  rewind();
}

void Lexer::rewind() {
  at_ = line_start_ = text_.c_str();
  position_ = start_;
}

bool Lexer::next(Statement& statement) {
  std::vector<Token>& tokens = statement.tokens;
  tokens.clear();
  statement.cursor = 0;
  while (tokens.empty()) {
    if (*at_ == '\n')
      pass_newline();
    else if (*at_ == ';')
      ++at_;
    skip_blanks();
    if (*at_ == 0) return false;

    while (*at_ != 0 && *at_ != '\n' && *at_ != ';' && (tokens.empty() || !is_brace(*at_))) {
      tokens.push_back(next_token());
      if (is_brace(tokens[0].text[0]) || (tokens.size() == 2 && tokens[1].is(":"))) break;
      skip_blanks();
    }
  }
  Token end = tokens.back();
  end.kind = Kind::end;
  end.position.column += end.text.size();
  end.text.remove_prefix(end.text.size());
  tokens.push_back(end);
  return true;
}

std::pair<std::string_view, std::size_t> Lexer::line_around(const Token& token) const {
  const std::less<> before;
  if (before(token.text.data(), text_.data()) || before(text_.data() + text_.size(), token.text.data()))
    return {};
  const std::size_t offset = token.text.data() - text_.data();
  const std::size_t start = offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
  return {std::string_view(text_).substr(start, text_.find('\n', offset) - start), offset - start};
}

Token Lexer::token_from(const char* start, Kind kind) const {
  const auto column = static_cast<std::uint32_t>(start - line_start_ + 1);
  return {kind, {start, at_}, {position_.file, position_.line, column}};
}

Token Lexer::next_token() {
  const char* start = at_;
  const Kind kind = scan();
  return token_from(start, kind);
}

Kind Lexer::scan() {
  const char c = *at_;
  if (c == '"' || c == '\'') {
    scan_quoted();
    return c == '"' ? Kind::string : Kind::character;
  }
  if (is_name_character(c) && (c != '$' || operator_length(at_) == 0)) {
    while (is_name_character(*at_) && (at_[0] != '$' || at_[1] != ':')) ++at_;
    return is_digit(c) ? Kind::number : Kind::name;
  }
  at_ += std::max<std::size_t>(operator_length(at_), 1);
  while ((*at_ & 0xc0) == 0x80) ++at_;  // the rest of a UTF-8 character, so that a message can show it
  return Kind::punctuation;
}

void Lexer::scan_quoted() {
  const char quote = *at_++;
  for (bool escaped = false; *at_ != 0 && *at_ != '\n';) {
    const char c = *at_++;
    if (c == quote && !escaped) return;
    escaped = c == '\\' && !escaped;
  }
}

void Lexer::pass_newline() {
  line_start_ = ++at_;
  ++position_.line;
}

void Lexer::skip_blanks() {
  for (;;) {
    if (is_blank(*at_)) {
      ++at_;
    } else if (at_[0] == '\xc2' && at_[1] == '\xa0') {  // a no-break space, as pasted from a web page
      at_ += 2;
    } else if (at_[0] == '\\' && at_[1] == '\n') {
      ++at_;
      pass_newline();
    } else if (at_[0] == '#' || (at_[0] == '/' && at_[1] == '/')) {
      skip_line_comment();
    } else if (at_[0] == '/' && at_[1] == '*') {
      skip_block_comment();
    } else {
      return;
    }
  }
}

void Lexer::skip_line_comment() {
  const char* start = at_;
  at_ += std::strcspn(at_, "\n");
  if (start != line_start_ || *start != '#') return;
  const std::string_view comment(start + 1, at_);
  if (comment.starts_with("include <") || comment.starts_with("include \"") ||
      comment.starts_with("define ")) {
    reject(token_from(start, Kind::punctuation),
           "this line needs the C preprocessor: give the file the suffix .S and build it with xcc");
  }
  read_line_marker(comment);
}

// `# 12 "file.S" 2`, or `#line 12`
void Lexer::read_line_marker(std::string_view comment) {
  const bool spelt_out = comment.starts_with("line");
  if (spelt_out) comment.remove_prefix(4);
  if (!comment.starts_with(' ')) return;
  std::uint32_t line = 0;
  const auto [digits_end, error] = std::from_chars(comment.data() + 1, at_, line);
  const std::string_view rest(digits_end, at_);
  const std::size_t close = rest.rfind('"');
  if (error == std::errc() && spelt_out && rest.empty()) position_.line = line - 1;
  if (error != std::errc() || !rest.starts_with(" \"") || close == 1) return;
  if (rest.find_first_not_of(" 1234\r", close + 1) != std::string_view::npos) return;
  position_.file = number_file_(token_from(digits_end + 1, Kind::string).string());
  position_.line = line - 1;
}

void Lexer::skip_block_comment() {
  const Token opening = token_from(at_, Kind::punctuation);
  for (at_ += 2; at_[0] != '*' || at_[1] != '/';) {
    if (*at_ == 0) give_up(opening, "this comment has no closing */");
    if (*at_ == '\n')
      pass_newline();
    else
      ++at_;
  }
  at_ += 2;
}

}  // namespace toolchain::assembler
