// A select is the processor's own events. Each case points its resource's vector at a C label and enables it;
// then `waiteu`, which clang knows as an `asm goto` that can lead to any of those labels.
//
// One label may serve many resources: those of a replicated case, or of a select function. They are numbered
// as they are enabled, in their environment vectors, and the code at the label walks them again to find the
// one with the event's number. So a select function has two more entry points, f__enable and f__take.
#include <algorithm>

#include "toolchain/xc/lowering.hpp"

namespace toolchain::xc {
namespace {

const Call& call_of(const Select::Case& option) {
  return *option.action->as<Evaluation>()->expression->as<Call>();
}

bool is_numbered(const Select::Case& option) { return !option.resource || !option.replicators.empty(); }

std::string jump_to_any(std::string_view code, const std::vector<std::string>& labels) {
  std::string list;
  for (const std::string& label : labels) list += (list.empty() ? "" : ", ") + label;
  if (labels.empty()) return volatile_asm(code, "");
  return fmt::format("__asm__ goto({} :::: {});", string_literal(code), list);
}

}  // namespace

// The `switch` gives `break` something to leave, and lets `continue` through.
void Lowering::lower(const Stmt& s, const Select& form) {
  Choice choice{.name = unique("select"), .is_ordered = form.is_ordered};
  emit("switch (0) { default:; " + volatile_asm("clre", ""));
  if (std::any_of(form.cases.begin(), form.cases.end(), is_numbered)) emit("int " + choice.name + ";");
  const auto known = frame_.unconditional;
  for (const Select::Case& option : form.cases) {
    choice.labels.push_back(fmt::format("{}_case{}", choice.name, choice.labels.size()));
    if (is_numbered(option)) emit(choice.name + " = 0;");
    enable(option, choice);
    frame_.unconditional = known;
  }
  mark(*s.at);
  if (form.otherwise) {
    emit(form.otherwise_guard ? "if (" + value(*form.otherwise_guard) + ") {" : "{");
    if (!form.is_ordered) poll(choice);
    take({.body = form.otherwise}, form);
    emit("break; }");
  }
  emit(jump_to_any("waiteu", choice.labels) + " __builtin_unreachable();");
  for (std::size_t i = 0; i < form.cases.size(); ++i) {
    const Select::Case& option = form.cases[i];
    mark(*option.at);
    emit(choice.labels[i] + ": {");
    if (is_numbered(option)) {
      // XS1 puts the base of RAM in the top half.
      emit(volatile_asm("get r11, ed\nzext r11, 16\nmov %0, r11", "\"=r\"(" + choice.name + ") :: \"r11\""));
      const Text found = unique("found");
      walk(option, found, choice.name);
      emit("__builtin_unreachable(); " + found + ":;");
    }
    take(option, form);
    emit("} break;");
  }
  emit("}");
}

// Takes an event if one is ready, and otherwise carries on.
void Lowering::poll(const Choice& choice) { emit(jump_to_any("setsr 0x1\nclrsr 0x1", choice.labels)); }

void Lowering::declare_indices(const Select::Case& option) {
  for (const Replicator& replicator : option.replicators) {
    emit(types_.declare(*replicator.index->type, Text(replicator.index->name->text)) + ";");
  }
}

Lowering::Text Lowering::replicator_loops(const Select::Case& option) {
  Text loops;
  for (const Replicator& replicator : option.replicators) {
    const Text first = value(*replicator.index->initializer->value);
    const Text condition = value(*replicator.condition);
    loops += fmt::format("for ({} = ({}); {}; {}) ", replicator.index->name->text, first, condition,
                         value(*replicator.step));
  }
  return loops;
}

// The variable that is named after the select holds the next number.
void Lowering::enable(const Select::Case& option, Choice& choice) {
  mark(*option.at);
  const Text vector = choice.is_callers ? "__vector" : "&&" + choice.labels.back();
  emit("{");
  declare_indices(option);
  emit(replicator_loops(option) + "{");
  emit(option.guard ? "if (" + value(*option.guard) + ") {" : "{");
  if (!option.resource) {
    const Call& call = call_of(option);
    emit(fmt::format("{} = {}__enable({}{}, {});", choice.name, call.function()->name->text, arguments(call),
                     vector, choice.name));
  } else {
    const Text resource = held(*option.resource);
    const auto* input = option.action->as<Transfer>();
    set_condition(input ? *input : Transfer{.resource = option.resource}, resource);
    const bool has_number = choice.is_callers || is_numbered(option);
    const Text code =
        fmt::format("{} r11, %1\nsetv res[%0], r11\n{}eeu res[%0]", choice.is_callers ? "mov" : "ldap",
                    has_number ? "mov r11, %2\nsetev res[%0], r11\n" : "");
    emit(volatile_asm(
        code, fmt::format(R"(: "r"({}), "{}"({}){} : "r11")", resource, choice.is_callers ? "r" : "i", vector,
                          has_number ? ", \"r\"(" + choice.name + ")" : "")));
  }
  if (choice.is_ordered) poll(choice);
  emit("}");
  if (option.resource && (choice.is_callers || is_numbered(option))) emit("++" + choice.name + ";");
  emit("} }");
}

// Counts `number` down over the case's resources, and goes to the label if it is one of them. A select
// function has by then done its part.
void Lowering::walk(const Select::Case& option, const Text& label, const Text& number) {
  declare_indices(option);
  emit(replicator_loops(option));
  if (option.resource) return emit(fmt::format("if ({}-- == 0) goto {};", number, label));
  const Call& call = call_of(option);
  const Text guard = option.guard ? "(" + value(*option.guard) + ") && " : "";
  emit(fmt::format("if ({0}({1} = {2}__take({3}{1})) < 0) goto {4};", guard, number,
                   call.function()->name->text, arguments(call), label));
}

// A port that lost must not keep the time that its case gave it.
void Lowering::take(const Select::Case& option, const Select& select) {
  for (const Select::Case& other : select.cases) {
    const auto* input = other.action->as<Transfer>();
    if (&other == &option || !input || !input->time) continue;
    emit("{");
    declare_indices(other);
    emit(replicator_loops(other) + (other.guard ? "if (" + value(*other.guard) + ")" : ""));
    emit(on_resource("clrpt res[%0]", value(*other.resource)) + " }");
  }
  const auto* input = option.action ? option.action->as<Transfer>() : nullptr;
  const Text resource = input ? held(*input->resource) : "";
  for (const Stmt* declaration : option.declarations) statement(*declaration);
  if (input) {
    transfer(*input, resource);
  } else if (option.resource) {
    braced(*option.action);
  }
  braced(*option.body);
}

Lowering::Text Lowering::select_part_heading(const Function& function, bool enables) {
  const Text list = types_.parameters(*function.type->signature, function.parameters);
  return fmt::format("{}int {}__{}({}{}int __number)", function.is_local() ? "static " : "",
                     function.name->text, enables ? "enable" : "take", list,
                     enables ? "void *__vector, " : "");
}

// f__enable returns the next number. f__take returns -1 if the event was one of its own, and otherwise the
// number less its own count.
void Lowering::select_parts(const Function& function) {
  const Select& select = *function.body->as<Select>();
  if (select.otherwise) return;
  begin_function(function, select_part_heading(function, true));
  frame_.result = "__number";
  Choice choice{.name = "__number", .is_callers = true};
  for (const Select::Case& option : select.cases) {
    frame_.unconditional.clear();
    enable(option, choice);
  }
  end_function();

  begin_function(function, select_part_heading(function, false));
  frame_.result = "-1";
  emit("switch (0) { default:;");
  for (const Select::Case& option : select.cases) {
    const Text found = unique("found");
    mark(*option.at);
    emit("{");
    walk(option, found, "__number");
    emit("if (0) { " + found + ":;");
    take(option, select);
    emit("break; } }");
  }
  emit("return __number; }");
  end_function();
}

}  // namespace toolchain::xc
