// The top level of a file: the list of its declarations, and the pragmas between them.
#include <utility>

#include "toolchain/xc/syntax/grammar.hpp"

namespace toolchain::xc::grammar {
namespace {

// Tells `unsafe {int, int} f()` from a block of declarations.
bool returns_several(const Parser& p) {
  const Token& open = p.peek(1);
  const Token& last = p.peek(open.span);
  return open.span > 1 && !last.is(";") && !last.is("}");
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static void external_declaration(Parser& p);
static void note_pragmas(Parser& p);

// translation-unit = external-declaration*
void translation_unit(Parser& p) {
  p.check.warns_of_shifts = p.options.all_warnings;
  while (p.peek().kind != Token::Kind::end && p.diagnostics.errors() < max_errors) external_declaration(p);
  for (Variable& variable : p.unit.variables) {
    if (variable.has_file_scope() && variable.is_defined) p.check.variable(variable);
  }
  settle_versions(p);
  if (!p.diagnostics.errors()) p.check.distinct_resources();
  for (const Function& function : p.unit.functions) {
    if (function.is_static && function.is_used && !function.body && !function.is_alias() &&
        !p.diagnostics.errors()) {
      fault(*function.name, "static function '{}' is used but never defined", function.name->text);
    }
  }
}

// external-declaration = declaration | "extern" "C" ("{" external-declaration* "}" | external-declaration)
//                      | "unsafe" "{" external-declaration* "}" | extension | "asm" "(" string ")" ";" | ";"
static void external_declaration(Parser& p) {
  const Nested nested(p);
  note_pragmas(p);
  if (p.peek().is("extern") && p.peek(1).is("\"C\"")) {
    p.position += 2;
    const bool was_in_c = std::exchange(p.is_in_c, true);
    if (p.accept("{")) {
      while (!p.accept("}")) external_declaration(p);
    } else {
      external_declaration(p);
    }
    p.is_in_c = was_in_c;
  } else if (p.is_word("unsafe") && p.peek(1).is("{") && !returns_several(p)) {
    p.position += 2;
    while (!p.accept("}")) external_declaration(p);
  } else if (p.is_word("extends")) {
    extension(p);
  } else if (p.accept("asm")) {
    p.expect("(");
    p.unit.assembly.push_back(assembly_text(p));
    p.expect(")");
  } else if (!p.accept(";")) {
    std::vector<const Stmt*> none;
    declaration(p, none);
  }
}

// The pragmas that speak of the next function, and #pragma pack.
static void note_pragmas(Parser& p) {
  p.next_function.has_unsafe_arrays |= p.pragma("unsafe", "arrays") != nullptr;
  p.next_function.is_select_handler |= p.pragma("select", "handler") != nullptr;
  p.next_function.is_ordered |= p.pragma("ordered") != nullptr;
  if (const Token* stack = p.pragma("stackfunction")) {
    p.next_function.stack_pragma = stack;
    p.next_function.stack_words = p.pragma_number(*stack);
  }
  std::vector<const Pragma*> packs;
  for (const Pragma* each = p.peek().pragma; each; each = each->previous) {
    if (each->words[1].is("pack")) packs.push_back(each);
  }
  for (; !packs.empty(); packs.pop_back()) {
    if (packs.back()->words.size() == 4) p.packing.back() = 0;
    for (const Token& word : packs.back()->words) {
      if (word.is("push")) p.packing.push_back(p.packing.back());
      if (word.is("pop") && p.packing.size() > 1) p.packing.pop_back();
      if (word.is("1") || word.is("2") || word.is("4") || word.is("8")) p.packing.back() = word.text[0] - '0';
    }
  }
}

}  // namespace toolchain::xc::grammar
