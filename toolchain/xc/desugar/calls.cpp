// What XC's calls have that C's lack, but for their arguments: several results, functions that are a single
// instruction, and `#pragma stackcalls`.
//
//   {a, b} = f();      ->      results = f(); a = results[0]; b = results[1];
#include <utility>

#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

class CallLowering : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  const Expr* rewrite_expression(const Expr& original) override {
    const Expr& e = *copy(original);
    const Function* callee = e.as<Call>() ? e.as<Call>()->function() : nullptr;
    if (callee && !callee->attributes.instruction.empty()) return instruction(e, *e.as<Call>());
    return callee && e.as<Call>()->stack_pragma ? through_stub(e, *e.as<Call>()) : &e;
  }

  const Stmt* rewrite_statement(const Stmt& original) override {
    const Stmt& s = *copy(original);
    if (const auto* form = s.as<Unpacking>()) return unpack(*form);
    const auto* exit = s.as<Return>();
    return exit && exit->values.size() > 1 ? stmt(Return{{pack(current->type->base(), exit->values)}}) : &s;
  }

  const Expr* pack(const Type* results, Expressions values) {
    for (std::size_t i = 0; i < values.size() && results->record()->fits_registers(); ++i)
      values[i] = word(cast(results->record()->fields[i].type, values[i]));
    return literal(results, values);
  }

  const Stmt* unpack(const Unpacking& form) {
    const Record& record = *form.call->type->record();
    const Variable& all = temporary("results", form.call->type);
    Statements items{declare(all, form.call)};
    for (std::size_t i = 0; i < form.targets.size(); ++i) {
      const Expr* result = record.fits_registers()
                               ? cast(record.fields[i].type, element(name(all), number(static_cast<int>(i))))
                               : member(name(all), i);
      if (form.targets[i]) items.push_back(assign(form.targets[i], result));
    }
    return block(std::move(items));
  }

  // The stub only jumps to the function, and has the pragma's figure.
  const Expr* through_stub(const Expr& e, Call form) {
    Function& callee = *form.function();
    keep(callee);
    const std::string stub = callee.c_name() + unique("call");
    program.assembly.push_back(fmt::format(
        ".pushsection .text\n.cc_top {0}.function, {0}\n.align 2\n.type {0}, @function\n{0}: bu {1}\n"
        ".size {0}, . - {0}\n.cc_bottom {0}.function\n.popsection\n{2}",
        stub, callee.symbol(), stack_directive(*form.stack_pragma, stub, form.stack_words)));
    form.callee = expr(callee.type, FunctionName{&function(stub, callee.type)});
    return expr(e.type, std::move(form));
  }

  // A function with the attribute `instruction` stands for assembly in which %[r] is its result and %[a],
  // %[b]... are its arguments. So it is as quick at -O0 as at -O3, and a constant can be an immediate.
  const Expr* instruction(const Expr& e, const Call& form) {
    constexpr std::string_view names = "abcdefgh";
    const Attributes& attributes = form.function()->attributes;
    const std::size_t count = form.arguments.size();
    if (form.signature().is_variadic || count > names.size() ||
        (!e.type->is_integer() && !e.type->is(Kind::none)))
      fault(*e.at, "an instruction has at most 8 operands, and at most an integer for its result");

    Asm code{.text = attributes.instruction, .is_volatile = !attributes.is_pure};
    const Variable* result = e.type->is_integer() ? &temporary("result") : nullptr;
    if (result) code.outputs.push_back({"r", "=&r", name(*result)});
    for (std::size_t i = 0; i < count; ++i) {
      const Expr* given = form.arguments[i];
      const Type* parameter = form.signature().parameters[i].type;
      const auto known = i + 1 == count ? integer_value(*given) : std::nullopt;
      if (parameter->is(Kind::reference)) {
        code.outputs.push_back({names.substr(i, 1), "+r", given});
      } else if (known && *known >= 0 && *known <= attributes.largest_immediate) {
        code.inputs.push_back({names.substr(i, 1), "i", number(*known)});
      } else {
        code.inputs.push_back(reading(word(cast(types.decayed(parameter), given)), names.substr(i, 1)));
      }
    }
    if (form.function()->name->is("set_port_use_on")) restore_buffer(code, *form.arguments[0]);
    if (!result) return block_value({stmt(std::move(code))});
    return block_value({declare(*result), stmt(std::move(code))}, cast(e.type, name(*result)));
  }

  // A port that is switched on is unbuffered, and XC promises that it is as its type says.
  void restore_buffer(Asm& code, const Expr& argument) {
    if (const auto* converted = argument.as<Cast>()) return restore_buffer(code, *converted->operand);
    const Port* port = argument.type->as<Port>();
    if (!port || !port->is_buffered) return;
    code.text += "\nsetc res[%[a]], 0x200f";  // XS1_SETC_BUF_BUFFERS
    if (port->transfer_width == 0) return;
    code.text += "\nsettw res[%[a]], %[b]";
    code.inputs.push_back(reading(number(port->transfer_width), "b"));
  }
};

}  // namespace

void lower_calls(Program& program) { CallLowering(program).run(); }

}  // namespace toolchain::xc
