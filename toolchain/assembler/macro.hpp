// A macro is text. Calling it puts each argument in place of `\name`, and the result is read like any other
// source.
#pragma once

#include <string>
#include <vector>

#include "toolchain/assembler/statement.hpp"

namespace toolchain::assembler {

struct Macro {
  struct Parameter {
    std::string name;
    std::string default_value;
    bool required = false;
    bool takes_the_rest = false;
  };

  std::vector<Parameter> parameters;
  std::string body;
  Position position;  // of the start of the body

  // parameters = (name (":req" | ":vararg")? ("=" argument)? ","?)*
  void parse_parameters(Statement& statement);

  // One for each parameter, given by position or as `name=value`.
  std::vector<std::string> parse_arguments(Statement& statement) const;

  // `serial` replaces `\@`. It stops once the text is longer than `limit`.
  std::string expand(const std::vector<std::string>& arguments, unsigned serial, std::size_t limit) const;
};

// Commas separate arguments, and so does a blank between two words. One in double quotes may hold either.
std::string take_argument(Statement& statement);

}  // namespace toolchain::assembler
