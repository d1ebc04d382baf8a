// Source lines and call frames. They are kept as rows among the instructions, and the mapper, which alone
// knows the addresses, turns them into DWARF. The directives with which a source talks to its user are here
// too.
#include <cstdio>

#include "toolchain/assembler/directives.hpp"
#include "toolchain/assembler/instructions.hpp"

namespace toolchain::assembler {
namespace {

using Rule = fragment::Frame::Rule;

// The fields of `.loc` have no commas between them, so they cannot be expressions.
std::uint32_t take_number(Statement& s) {
  if (s.peek().kind != Token::Kind::number) s.expected("a number");
  return static_cast<std::uint32_t>(s.take().number());
}

// .file "name", or .file number ["directory"] "name" [md5 sum]
void file(Context& c) {
  Statement& s = c.statement;
  if (s.peek().kind == Token::Kind::string) return ignore(c);
  const std::uint32_t number = take_number(s);
  LineFile entry{.name = s.take_string()};
  if (s.peek().kind == Token::Kind::string) entry = {entry.name, s.take_string()};
  c.builder.object().line_files[number] = entry;
  ignore(c);
}

// .loc file line [column] [option]...
void location(Context& c) {
  Statement& s = c.statement;
  const Token& file = s.peek();
  fragment::Line row{.file = take_number(s), .line = take_number(s)};
  if (!c.builder.object().line_files.contains(row.file)) reject(file, "no .file has this number");
  if (s.peek().kind == Token::Kind::number) row.column = take_number(s);
  while (!s.at_end()) {
    const Token& option = s.take();
    if (option.is_word("is_stmt"))
      c.is_statement = take_number(s) != 0;
    else if (option.is_word("prologue_end"))
      row.prologue_end = true;
    else if (option.is_word("discriminator") || option.is_word("isa"))
      take_number(s);
    else if (!option.is_word("basic_block") && !option.is_word("epilogue_begin"))
      reject(option, "unknown option {} of .loc", option.describe());
  }
  row.is_statement = c.is_statement;
  c.builder.add(row);
}

std::uint32_t frame_register(Context& c) {
  const auto named = register_number(c.statement.peek());
  if (!named) return c.constant(0, 63);
  c.statement.take();
  return *named;
}

template <Rule Kind, bool HasRegister = false, bool HasOffset = false>
void frame(Context& c) {
  const Token& directive = c.statement.first();
  if (Kind == Rule::startproc && c.open_frame)
    reject(directive, "the last .cfi_startproc has no .cfi_endproc");
  if (Kind != Rule::startproc && !c.open_frame) reject(directive, "this needs a .cfi_startproc before it");
  if (Kind == Rule::startproc) c.open_frame = directive.position;
  if (Kind == Rule::endproc) c.open_frame.reset();

  fragment::Frame row{Kind};
  if (HasRegister) row.reg = frame_register(c);
  if (HasRegister && HasOffset) c.statement.expect(",");
  if (HasOffset)
    row.offset = Kind == Rule::in_register ? Expression::number(frame_register(c)) : c.expression();
  c.builder.add(std::move(row));
}

void error(Context& c) {
  reject(c.statement.first(), "{}", c.statement.at_end() ? ".error was reached" : c.statement.take_string());
}

void warning(Context& c) {
  fmt::print(stderr, "{}\n", c.source.format("warning", c.statement.first(), c.statement.take_string()));
}

constexpr Directive directives[] = {
    {".file", file},
    {".loc", location},
    {".cfi_startproc", frame<Rule::startproc>},
    {".cfi_endproc", frame<Rule::endproc>},
    {".cfi_def_cfa", frame<Rule::def_cfa, true, true>},
    {".cfi_def_cfa_offset", frame<Rule::def_cfa_offset, false, true>},
    {".cfi_adjust_cfa_offset", frame<Rule::adjust_cfa_offset, false, true>},
    {".cfi_def_cfa_register", frame<Rule::def_cfa_register, true>},
    {".cfi_offset", frame<Rule::offset, true, true>},
    {".cfi_rel_offset", frame<Rule::rel_offset, true, true>},
    {".cfi_register", frame<Rule::in_register, true, true>},
    {".cfi_restore", frame<Rule::restore, true>},
    {".cfi_undefined", frame<Rule::undefined, true>},
    {".cfi_same_value", frame<Rule::same_value, true>},
    {".cfi_remember_state", frame<Rule::remember_state>},
    {".cfi_restore_state", frame<Rule::restore_state>},
    {".cfi_sections", ignore},
    {".cfi_personality", ignore},
    {".cfi_lsda", ignore},
    {".error", error},
    {".warning", warning},
};

}  // namespace

std::span<const Directive> debug_directives() { return directives; }

}  // namespace toolchain::assembler
