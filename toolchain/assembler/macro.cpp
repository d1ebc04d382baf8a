#include "toolchain/assembler/macro.hpp"

#include <algorithm>

#include "toolchain/assembler/lexer.hpp"

namespace toolchain::assembler {
namespace {

constexpr std::size_t max_parameters = 256;

std::size_t index_of(const std::vector<Macro::Parameter>& parameters, std::string_view name) {
  return std::ranges::find(parameters, name, &Macro::Parameter::name) - parameters.begin();
}

bool is_operand(const Token& token) { return token.kind != Token::Kind::punctuation; }

}  // namespace

std::string take_argument(Statement& statement) {
  const Token* first = &statement.peek();
  const Token* last = nullptr;
  for (int depth = 0; !statement.at_end();) {
    const Token& next = statement.peek();
    const bool follows_operand = last != nullptr && (is_operand(*last) || last->is(")") || last->is("]"));
    if (depth <= 0 && (next.is(",") || (follows_operand && is_operand(next)))) break;
    depth += int{next.is("(") || next.is("[")} - int{next.is(")") || next.is("]")};
    last = &statement.take();
  }
  statement.accept(",");
  if (last == nullptr) return {};
  const std::string_view text = text_between(*first, *last);
  const bool quoted = first == last && first->kind == Token::Kind::string && text.size() >= 2;
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

void Macro::parse_parameters(Statement& statement) {
  statement.accept(",");
  while (!statement.at_end()) {
    const Token& name = statement.peek();
    Parameter parameter{statement.take_name()};
    if (index_of(parameters, parameter.name) < parameters.size())
      reject(name, "two parameters have this name");
    if (parameters.size() == max_parameters)
      reject(name, "more parameters than the limit of {}", max_parameters);
    if (statement.accept(":")) {
      parameter.required = statement.peek().is_word("req");
      parameter.takes_the_rest = statement.peek().is_word("vararg");
      if (!parameter.required && !parameter.takes_the_rest) statement.expected("'req' or 'vararg'");
      statement.take();
    }
    if (statement.accept("="))
      parameter.default_value = take_argument(statement);
    else
      statement.accept(",");
    parameters.push_back(std::move(parameter));
  }
}

std::vector<std::string> Macro::parse_arguments(Statement& statement) const {
  std::vector<std::string> arguments(parameters.size());
  for (std::size_t index = 0; !statement.at_end(); ++index) {
    if (statement.peek(1).is("=")) {
      index = index_of(parameters, statement.peek().text);
      if (index == parameters.size()) reject(statement.peek(), "the macro has no parameter of this name");
      statement.cursor += 2;
    }
    if (index == parameters.size()) reject(statement.peek(), "too many arguments: the macro takes {}", index);
    if (parameters[index].takes_the_rest) {
      arguments[index] = text_between(statement.peek(), statement.tokens.back());
      statement.cursor = statement.tokens.size() - 1;
    } else {
      arguments[index] = take_argument(statement);
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!arguments[i].empty()) continue;
    if (parameters[i].required) reject(statement.first(), "the argument '{}' is missing", parameters[i].name);
    arguments[i] = parameters[i].default_value;
  }
  return arguments;
}

std::string Macro::expand(const std::vector<std::string>& arguments, unsigned serial,
                          std::size_t limit) const {
  std::string text;
  for (std::string_view rest = body; text.size() <= limit;) {
    const std::size_t backslash = rest.find('\\');
    text += rest.substr(0, backslash);
    if (backslash == std::string_view::npos) break;
    rest.remove_prefix(backslash + 1);

    // A name ends at a dot if the whole is no parameter, so that `\f.nstackwords` means what it seems to.
    std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
    if (index_of(parameters, name) == parameters.size()) name = name.substr(0, name.find('.'));
    if (const std::size_t index = index_of(parameters, name); index < parameters.size()) {
      text += arguments[index];
      rest.remove_prefix(name.size());
    } else if (rest.starts_with('@')) {
      text += std::to_string(serial);
      rest.remove_prefix(1);
    } else if (rest.starts_with("()")) {
      rest.remove_prefix(2);
    } else {
      text += '\\';
    }
  }
  return text;
}

}  // namespace toolchain::assembler
