// Inline assembly, in the form that GNU C has.
#include <algorithm>

#include "isa/xcore/inline_assembly.hpp"
#include "toolchain/xc/syntax/grammar.hpp"

namespace toolchain::xc::grammar {
namespace {

// Whether the instruction reads an output that nothing gives a value.
bool lacks_its_value(const Asm& form, std::size_t output) {
  const std::string number = std::to_string(output);
  const std::string name = fmt::format("[{}]", form.outputs[output].name);
  const auto is_tied = [&](const Asm::Operand& in) {
    return in.constraint == number || in.constraint == name;
  };
  return form.outputs[output].constraint.starts_with('=') &&
         std::none_of(form.inputs.begin(), form.inputs.end(), is_tied) &&
         (isa::is_updated_in_place(form.text, "%" + number) ||
          isa::is_updated_in_place(form.text, "%" + name));
}

// asm-operands = (("[" name "]")? string "(" expression ")" ","?)*
std::vector<Asm::Operand> asm_operands(Parser& p, bool are_outputs) {
  std::vector<Asm::Operand> operands;
  for (bool more = !p.peek().is(":") && !p.peek().is(")"); more; more = p.accept(",")) {
    Asm::Operand& operand = operands.emplace_back();
    if (p.accept("[")) {
      operand.name = p.identifier().text;
      p.expect("]");
    }
    const Token& at = p.peek();
    operand.constraint = strings(p);
    if (are_outputs != (operand.constraint.starts_with('=') || operand.constraint.starts_with('+'))) {
      fault(at, "invalid {} constraint '{}' in asm", are_outputs ? "output" : "input", operand.constraint);
    }
    p.expect("(");
    const Expr& value = *(operand.value = expression(p));
    p.expect(")");
    const Type& type = *p.types.decayed(value.type);
    if (operand.constraint.find('m') != std::string::npos) {
      p.check.take_address(value);
    } else if ((!type.is_scalar() && !type.is_resource()) || type.size() > 4) {
      fault(*value.at, "'{}' does not fit in a register", describe(type));
    }
    if (are_outputs) p.check.modify(value);
    if (operand.constraint == "n" || operand.constraint == "i") p.check.need_value(value);
  }
  return operands;
}

}  // namespace

// asm = "asm" "volatile"? "(" string (":" asm-operands (":" asm-operands (":" strings)?)?)? ")" ";"
const Stmt* asm_statement(Parser& p) {
  const Token& at = p.next();
  p.accept("volatile");
  p.expect("(");
  Asm form{assembly_text(p)};
  const bool has_operands = p.accept(":");
  if (has_operands) form.outputs = asm_operands(p, true);
  if (p.accept(":")) form.inputs = asm_operands(p, false);
  for (bool more = p.accept(":") && !p.peek().is(")"); more; more = p.accept(","))
    form.clobbers.push_back(strings(p));
  for (std::size_t i = 0; i < form.outputs.size(); ++i) {
    if (!lacks_its_value(form, i)) continue;
    form.outputs[i].constraint[0] = '+';
    p.diagnostics.warning(form.outputs[i].value->at->place(),
                          "the instruction reads this output too; taking '=' as '+'");
  }
  // XMOS's compiler moves no access to memory past assembly, and keeps nothing in r11 across it.
  if (form.text.find("r11") != std::string::npos) form.clobbers.insert(form.clobbers.begin(), "r11");
  form.clobbers.insert(form.clobbers.begin(), "memory");
  // Where there are no operands, a % stands for itself.
  for (std::size_t i = 0; !has_operands && (i = form.text.find('%', i)) != std::string::npos; i += 2)
    form.text.insert(i, 1, '%');
  p.expect(")");
  p.expect(";");
  return p.make(at, std::move(form));
}

// assembly-text = strings
std::string assembly_text(Parser& p) {
  std::string text = strings(p);
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = rest[0] == '"' || rest[0] == '\'' ? 1 : token_length(rest);
    p.unit.assembly_words.emplace(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return text;
}

}  // namespace toolchain::xc::grammar
