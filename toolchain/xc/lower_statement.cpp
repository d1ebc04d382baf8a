// The statements that XC shares with C. The one addition is that leaving a scope, by any way out, frees its
// timers and channels and ends its transactions.
#include <utility>

#include "toolchain/xc/lowering.hpp"

namespace toolchain::xc {

void Lowering::emit(const Text& text) { frame_.out.append(text).append(" "); }

void Lowering::mark(const Token& at) {
  const Token* last = std::exchange(frame_.marked, &at);
  if (last && last->file == at.file && last->line == at.line) return;
  frame_.out += fmt::format("\n# {} {}\n", at.line, string_literal(at.file->name));
}

void Lowering::statement(const Stmt& s) {
  mark(*s.at);
  forget_conditions(s);
  std::visit([&](const auto& form) { lower(s, form); }, s.form);
}

// What the statement learns about conditions holds only inside it.
void Lowering::braced(const Stmt& s) {
  forget_conditions(s);
  const auto known = frame_.unconditional;
  emit("{");
  statement(s);
  emit("}");
  frame_.unconditional = known;
}

Lowering::Text Lowering::as_expression(const Stmt& s) {
  Text outer = std::exchange(frame_.out, "({");
  frame_.marked = nullptr;
  const auto known = std::exchange(frame_.unconditional, {});
  if (const auto* block = s.as<Block>()) {
    for (const Stmt* item : block->items) statement(*item);
  } else {
    statement(s);
  }
  frame_.unconditional = known;
  frame_.marked = nullptr;
  return std::exchange(frame_.out, std::move(outer)) + "})";
}

void Lowering::leave(std::size_t live) {
  for (std::size_t i = frame_.cleanups.size(); i > live; --i) emit(frame_.cleanups[i - 1]);
}

void Lowering::lower(const Stmt& s, const Block& form) {
  const std::size_t live = frame_.cleanups.size();
  const auto known = frame_.unconditional;
  emit("{");
  for (const Stmt* item : form.items) {
    if (item->as<Label>()) frame_.unconditional = known;
    statement(*item);
  }
  if (s.at->is("{")) mark(s.at[s.at->span]);
  leave(live);
  emit("}");
  frame_.cleanups.resize(live);
  frame_.unconditional = known;
}

void Lowering::lower(const Stmt&, const Declaration& form) { local(*form.variable); }

void Lowering::lower(const Stmt&, const Evaluation& form) { emit(value(*form.expression) + ";"); }

void Lowering::lower(const Stmt&, const Unpacking& form) {
  const Record& record = *form.call->type->record;
  const Text all = unique("results");
  const Text call = value(*form.call);
  emit("{ " + types_.declare(*form.call->type, all) + " = " + call + ";");
  for (std::size_t i = 0; i < form.targets.size(); ++i) {
    if (!form.targets[i]) continue;
    const Text result = in_registers(record)
                            ? fmt::format("({}){}[{}]", types_.declare(*record.fields[i].type), all, i)
                            : all + "." + field_name(record, i);
    emit(value(*form.targets[i]) + " = " + result + ";");
  }
  emit("}");
}

void Lowering::lower(const Stmt&, const If& form) {
  const std::vector<If::Arm> arms = live_arms(form, frame_.bindings);
  for (const If::Arm& arm : arms) {
    if (&arm != &arms.front()) emit("else");
    if (arm.condition) {
      mark(*arm.condition->at);
      emit("if (" + value(*arm.condition) + ")");
    }
    braced(*arm.body);
  }
}

void Lowering::lower(const Stmt& s, const Loop& form) {
  hoist_conditions(s);
  if (form.is_unrolled && options_.optimize) {
    frame_.out += "\n#pragma clang loop unroll(enable)";
    frame_.marked = nullptr;
    mark(*s.at);
  }
  if (!form.tests_first) {
    emit("do");
    braced(*form.body);
    mark(*form.condition->at);
    return emit("while (" + value(*form.condition) + ");");
  }
  const bool is_endless = !form.condition || integer_value(*form.condition).value_or(0) != 0;
  const Text condition = is_endless ? "" : value(*form.condition);
  const auto* step = form.step ? form.step->as<Evaluation>() : nullptr;
  emit("for (; " + condition + "; " +
       (step        ? value(*step->expression)
        : form.step ? as_expression(*form.step)
                    : "") +
       ")");
  braced(*form.body);
}

void Lowering::lower(const Stmt&, const Switch& form) {
  emit("switch (" + value(*form.value) + ")");
  braced(*form.body);
}

void Lowering::lower(const Stmt& s, const Label& form) {
  emit(s.at->is("case") ? fmt::format("case (long long){}ull:;", static_cast<std::uint64_t>(form.value))
                        : fmt::format("{}:;", s.at->text));
}

void Lowering::lower(const Stmt& s, const Jump& form) {
  leave(form.live);
  emit(fmt::format("{} {};", s.at->text, form.label ? form.label->text : ""));
}

// The value is worked out first, since it may use what is about to be freed.
void Lowering::lower(const Stmt&, const Return& form) {
  const Type& type = *function_->type->base;
  std::vector<Text> values;
  for (const Expr* e : form.values) values.push_back(value(*e));
  Text result = values.size() > 1 ? results(type, values) : values.empty() ? frame_.result : values[0];
  emit("{");
  if (!values.empty() && type.is(Type::Kind::none)) {
    emit(std::exchange(result, frame_.result) + ";");
  } else if (!values.empty() && !frame_.cleanups.empty()) {
    emit(types_.declare(type, "__value") + " = (" + std::exchange(result, "__value") + ");");
  }
  leave(0);
  emit("return " + result + "; }");
}

// XMOS's compiler moves and drops no assembly, and keeps nothing in r11 across it.
void Lowering::lower(const Stmt&, const Asm& form) {
  const auto operands = [&](const std::vector<Asm::Operand>& list) {
    Text text;
    for (const Asm::Operand& operand : list) {
      if (!text.empty()) text += ", ";
      if (!operand.name.empty()) text += fmt::format("[{}] ", operand.name);
      text += string_literal(operand.constraint) + "(" + value(*operand.value) + ")";
    }
    return text;
  };
  Text code;
  for (const char c : form.text) code.append(c == '%' && !form.has_operands ? 2 : 1, c);
  Text clobbers = form.text.find("r11") == Text::npos ? "\"memory\"" : R"("memory", "r11")";
  for (const std::string& clobber : form.clobbers) clobbers += ", " + string_literal(clobber);
  const Text outputs = operands(form.outputs);
  emit(volatile_asm(code, outputs + " : " + operands(form.inputs) + " : " + clobbers));
}

}  // namespace toolchain::xc
