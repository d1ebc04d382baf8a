// Each directive is one function, which is called with the cursor after the directive's name. They are
// grouped in files by subject, and each file lists its own.
#pragma once

#include <span>
#include <string_view>

#include "toolchain/assembler/builder.hpp"
#include "toolchain/assembler/bundler.hpp"
#include "toolchain/assembler/expressions.hpp"
#include "toolchain/assembler/forms.hpp"
#include "toolchain/assembler/source.hpp"

namespace toolchain::assembler {

struct Context {
  Builder& builder;
  Source& source;
  Bundler bundler{builder};
  Statement statement;
  Syntax syntax = Syntax::usual;
  bool is_statement = true;  // `.loc` keeps this from one row to the next
  std::optional<Position> open_frame;

  Expression expression() { return parse_expression(statement, builder); }
  std::int64_t constant(std::int64_t least, std::int64_t most) {
    return parse_constant(statement, builder, least, most);
  }
};

struct Directive {
  std::string_view name;
  void (*run)(Context&);
};

std::span<const Directive> data_directives();
std::span<const Directive> symbol_directives();
std::span<const Directive> debug_directives();

// For what only other tools need.
inline void ignore(Context& c) { c.statement.cursor = c.statement.tokens.size() - 1; }

}  // namespace toolchain::assembler
