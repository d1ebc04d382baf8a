// The rules of ownership. A movable pointer is the only name for what it points at, so it is never copied,
// only moved. The same holds of a pointer parameter for as long as the call lasts, unless it says `alias`.
#include <algorithm>

#include "toolchain/xc/sema/checker.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

const Expr& without_casts(const Expr& e) {
  const auto* cast = e.bare().as<Cast>();
  return cast && !e.type->is_unsafe() ? without_casts(*cast->operand) : e.bare();
}

// The variable that the parameter becomes a name for, if that is a whole one. The flag says that the
// parameter is instead a name for what that variable points at.
std::pair<const Variable*, bool> object_given(const Expr& argument, const Type& parameter) {
  if (!parameter.base() || parameter.is_unsafe()) return {nullptr, false};
  const Expr& e = without_casts(argument);
  if (const auto* address = e.as<Unary>(); address && address->op == "&")
    return {address->operand->variable(), false};
  return {e.variable(), e.type->is(Kind::pointer) && !parameter.is(Kind::reference)};
}

// The variable or field whose movable pointers the value would be a copy of, or null.
const Expr* copied_owner(const Expr& value) {
  const Expr& e = without_casts(value);
  if (!e.type->holds_movable() || e.type->is_array() || e.as<CompoundLiteral>()) return nullptr;
  if (const auto* choice = e.as<Conditional>()) {
    const Expr* first = copied_owner(*choice->then);
    return first ? first : copied_owner(*choice->otherwise);
  }
  if (const auto* op = e.as<Binary>())
    return copied_owner(op->op == "," || op->left->type->is_integer() ? *op->right : *op->left);
  const auto* op = e.as<Unary>();
  return e.is_lvalue || e.as<Assignment>() || (op && op->op != "&") ? &e : nullptr;
}

// What the C library returns, as from `fopen` or `malloc`, has no other owner.
bool comes_from_library(const Expr& value) {
  const auto* call = without_casts(value).as<Call>();
  return call && call->function() && call->function()->name->file->is_system;
}

// A pointer parameter is the only name for what it points at, so it can hand that over.
bool is_restricted_parameter(const Expr& pointer) {
  const Variable* variable = pointer.variable();
  return variable && variable->parameter >= 0 && !pointer.type->as<Pointer>()->is_alias;
}

// The variable that the pointer is the address of, if that lasts only as long as its function runs.
const Variable* local_behind(const Expr& pointer) {
  const Variable* object = addressed_variable(without_casts(pointer));
  if (!object || object->is_static() || object->is_reference()) return nullptr;
  return object->storage == Variable::Storage::local || !object->type->is_array() ? object : nullptr;
}

}  // namespace

const Expr* Checker::move(const Token& at, const Expr* pointer) {
  if (!pointer->type->is_movable() || !pointer->is_lvalue)
    fault(*pointer->at, "'move' needs a movable pointer variable, not '{}'", describe(*pointer->type));
  modify(*pointer);
  return make(at, pointer->type, Builtin{{pointer}});
}

const Expr* Checker::reconfiguration(const Token& at, const Expr* pointer, const Type* port) {
  if (!pointer->type->is_movable() || !pointer->type->base()->is(Kind::port))
    fault(*pointer->at, "'reconfigure_port' needs a movable pointer to a port, not '{}'",
          describe(*pointer->type));
  if (!port->is(Kind::port)) fault(at, "'{}' is not the type of a port", describe(*port));
  ownership(*pointer, *pointer->type, "passing");
  return make(at, types_.add({Pointer{.base = port, .is_movable = true}}), Builtin{{pointer}});
}

void Checker::ownership(const Expr& value, const Type& to, std::string_view doing) {
  if (!to.holds_movable() || is_null_pointer(value)) return;
  if (const Expr* source = copied_owner(value)) {
    if (!to.is_movable())
      fault(*source->at, "'{}' holds a movable pointer, and cannot be copied", describe(to));
    fault(*source->at, "{} a movable pointer would give what it points at two owners; use 'move'", doing);
  }
  if (!to.is_movable() || value.type->is_movable() || comes_from_library(value)) return;
  // It may start at an object, but not at what another safe pointer still points at.
  const bool is_shared =
      value.is_lvalue && value.type->is_checked_pointer() && !is_restricted_parameter(value);
  if (doing != "initialising with" || is_shared)
    fault(*value.at, "{} '{}' where a movable pointer is needed", doing, describe(*value.type));
}

// A pointer that starts at a part of a variable leaves the other parts free, so only a whole one is marked.
void Checker::lend(const Expr& value, const Variable& pointer) {
  const Expr* object = &without_casts(value);
  if (const auto* address = object->as<Unary>(); address && address->op == "&") {
    object = &address->operand->bare();
    const auto* element = object->as<Subscript>();
    if (element && object->type->is_number() && integer_value(*element->index) == 0) object = element->array;
  }
  Variable* variable = addressed_variable(without_casts(value));
  if (variable && variable == object->variable()) variable->owner = &pointer;
}

void Checker::outlives_call(const Expr& value, const Type& result) {
  const Variable* object = result.is_checked_pointer() ? local_behind(value) : nullptr;
  if (!object) return;
  const std::string text =
      fmt::format("this points at '{}', which is gone when the function returns", object->name->text);
  // XMOS's compiler builds this, so programs hold such functions.
  if (!result.as<Pointer>()->is_alias) fault(*value.at, "{}", text);
  diagnostics_.warning(value.at->place(), text);
}

// The pointer may well be finished with in time, so this is no error.
void Checker::outlives_pointer(const Expr& value, const Expr& pointer) {
  const Variable* holder = pointer.type->is_checked_pointer() ? root_of(pointer) : nullptr;
  if (const Variable* object = holder && holder->is_static() ? local_behind(value) : nullptr) {
    diagnostics_.warning(value.at->place(), fmt::format("'{}' will still point at '{}' when that is gone",
                                                        holder->name->text, object->name->text));
  }
}

void Checker::restricted_arguments(const Call& call) {
  const std::vector<Parameter>& parameters = call.signature().parameters;
  if (call.signature().is_c || !call.function() || call.function()->name->file->is_system) return;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto* pointer = parameters[i].type->as<Pointer>();
    const auto [given, is_pointee] = object_given(*call.arguments[i], *parameters[i].type);
    if (!pointer || !given || pointer->base->is_const || pointer->base->is(Kind::function)) continue;
    if (!pointer->is_restricted && (pointer->is_alias || pointer->is_unsafe)) continue;
    for (std::size_t j = 0; j < parameters.size(); ++j) {
      if (j == i || object_given(*call.arguments[j], *parameters[j].type) != std::pair(given, is_pointee))
        continue;
      fault(*call.arguments[std::max(i, j)]->at,
            "'{}' is passed twice, but a pointer parameter is restricted unless it says 'alias'",
            given->name->text);
    }
  }
}

}  // namespace toolchain::xc
