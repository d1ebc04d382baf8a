// The types of literals and operators.
#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "isa/text.hpp"
#include "toolchain/xc/sema/checker.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

bool is_one_of(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::find(ops.begin(), ops.end(), op) != ops.end();
}

const Field* field_of(const Expr& e) {
  const auto* member = e.bare().as<Member>();
  return member ? &member->object->type->record()->fields[member->field] : nullptr;
}

// `null` is also zero, and the id of no resource.
bool compares_with_null(const Expr& value, const Expr& other) {
  if (!other.bare().as<Null>()) return false;
  if (const Variable* name = value.variable(); name && name->is_reference() && name->type->is_nullable)
    fault(*value.at, "this compares what '{0}' refers to; write 'isnull({0})'", name->name->text);
  const Type& type = *value.type;
  return type.is_integer() || (type.is_resource() && !type.is(Kind::chan) && !type.is_connection());
}

}  // namespace

bool is_null_pointer(const Expr& value) {
  return value.bare().as<Null>() || (value.type->is_integer() && integer_value(value) == 0);
}

const Expr* Checker::make(const Token& at, const Type* type, Expr::Form form, bool is_lvalue) {
  Expr& e = unit_.expressions.emplace_back(Expr{&at, type, std::move(form), is_lvalue});
  for (const Expr* operand : operands_of(e)) e.depth = std::max(e.depth, operand->depth + 1);
  if (e.depth > max_expression_depth) {
    fault(at, "expression has more than {} levels of operators", max_expression_depth);
  }
  return &e;
}

const Expr* Checker::number(const Token& at) {
  const std::string text = isa::lower_case(at.text);
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text[0] == '0' ? 8 : 10;
  if (text.find_first_of(base == 16 ? ".p" : ".e") != std::string::npos) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (!is_one_of(end, {"", "f", "l"})) fault(at, "invalid suffix '{}' on floating constant", end);
    if (*end == 'f') return make(at, types_.single, Real{std::strtof(text.c_str(), nullptr)});
    return make(at, types_.real, Real{value});
  }
  std::uint64_t value = 0;
  const char* digits = text.c_str() + (base == 16 || base == 2 ? 2 : 0);
  const auto [end, error] = std::from_chars(digits, text.c_str() + text.size(), value, base);
  if (error == std::errc::result_out_of_range) fault(at, "integer constant is too large for any type");
  const std::string_view suffix = end;
  if (end == digits || !is_one_of(suffix, {"", "u", "l", "ul", "lu", "ll", "ull", "llu"})) {
    fault(at, "invalid integer constant '{}'", at.text);
  }
  const bool says_unsigned = suffix.find('u') != std::string_view::npos;
  const std::uint64_t largest_word = says_unsigned || base != 10 ? UINT32_MAX : INT32_MAX;
  const bool is_long = suffix.find("ll") != std::string_view::npos || value > largest_word;
  const bool is_unsigned = says_unsigned || value > (is_long ? std::uint64_t{INT64_MAX} : INT32_MAX);
  return make(at, types_.integer(is_long ? 8 : 4, is_unsigned), Number{static_cast<std::int64_t>(value)});
}

// Unlike C's, it is a char, so that `c <: 'x'` sends one token.
const Expr* Checker::character(const Token& at) {
  const std::string bytes = literal_bytes(at);
  if (bytes.empty()) fault(at, "empty character constant");
  if (bytes.size() > 1)
    diagnostics_.warning(at.place(), "a multi-character constant has the value of its first");
  return make(at, types_.character, Number{static_cast<unsigned char>(bytes[0])});
}

const Expr* Checker::name(const Token& at, Variable& variable) {
  ++variable.mentions;
  return make(at, variable.is_reference() ? variable.type->base() : variable.type, Name{&variable}, true);
}

// The type of an expression that is read. A narrow bit-field counts as an int.
const Type* Checker::value_type(const Expr& value) {
  const Field* field = field_of(value);
  if (field && field->bits >= 0 && field->bits < 32) return types_.signed_int;
  return types_.decayed(value.type);
}

const Expr* Checker::unary(const Token& op, const Expr* operand, bool is_postfix) {
  const Unary form{op.text, operand, is_postfix};
  if (op.is("&")) {
    if (!operand->type->is(Kind::function)) take_address(*operand);
    if (operand->type->is_connection()) fault(op, "cannot take the address of an interface");
    if (operand->type->holds(Kind::chan)) fault(op, "cannot take the address of a channel");
    return make(op, types_.pointer_to(operand->type), form);
  }
  const Type* type = value_type(*operand);
  if (op.is("*")) {
    if (!type->is(Kind::pointer))
      fault(op, "indirection requires a pointer operand ('{}' invalid)", describe(*type));
    if (type->base()->holds(Kind::chan)) fault(op, "a channel in an array is chosen with a subscript");
    return make(op, type->base(), Unary{op.text, operand, false, checks_arrays},
                !type->base()->is(Kind::function));
  }
  const bool steps = op.is("++") || op.is("--");
  const bool fits = op.is("~")            ? type->is_integer()
                    : steps || op.is("!") ? type->is_scalar()
                                          : type->is_number();
  if (!fits) fault(op, "invalid argument type '{}' to unary expression", describe(*operand->type));
  if (steps) modify(*operand);
  return make(op, steps ? operand->type : op.is("!") ? types_.signed_int : types_.promoted(type), form);
}

const Type* Checker::binary_type(const Token& at, std::string_view op, const Expr& left, const Expr& right) {
  const Type* a = value_type(left);
  const Type* b = value_type(right);
  const auto is_address = [](const Type* t) { return t->is(Kind::pointer) && !t->base()->holds(Kind::chan); };
  const auto steps = [&](const Type* t) {
    return is_address(t) && (t->base()->is_complete() || t->base()->is(Kind::none));
  };
  if (is_one_of(op, {"&&", "||"})) {
    if (a->is_scalar() && b->is_scalar()) return types_.signed_int;
  } else if (is_one_of(op, {"==", "!=", "<", "<=", ">", ">="})) {
    if ((a->is_number() && b->is_number()) || (is_address(a) && (is_address(b) || is_null_pointer(right))) ||
        (is_address(b) && is_null_pointer(left))) {
      return types_.signed_int;
    }
    if (compares_with_null(left, right) || compares_with_null(right, left)) return types_.signed_int;
    if ((is_address(a) && b->is_integer()) || (a->is_integer() && is_address(b))) {
      diagnostics_.warning(at.place(), "comparison between a pointer and an integer");
      return types_.signed_int;
    }
  } else if (is_one_of(op, {"+", "-", "*", "/"})) {
    if (a->is_number() && b->is_number()) return types_.common(a, b);
    if (is_one_of(op, {"+", "-"}) && steps(a) && b->is_integer()) return a;
    if (op == "+" && a->is_integer() && steps(b)) return b;
    if (op == "-" && steps(a) && compatible(*a, *b)) return types_.signed_int;
  } else if (a->is_integer() && b->is_integer()) {
    return is_one_of(op, {"<<", ">>"}) ? types_.promoted(a) : types_.common(a, b);
  }
  fault(at, "invalid operands to binary expression ('{}' and '{}')", describe(*left.type),
        describe(*right.type));
}

const Expr* Checker::binary(const Token& op, const Expr* left, const Expr* right) {
  const Type* type = op.is(",") ? types_.decayed(right->type) : binary_type(op, op.text, *left, *right);
  if (right->type->holds(Kind::chan)) fault(*right->at, "a channel cannot be used as a value");
  if ((op.is("/") || op.is("%")) && type->is_integer() && integer_value(*right) == 0) {
    diagnostics_.warning(op.place(), "division by zero");
  }
  if (const auto count = op.is("<<") || op.is(">>") ? integer_value(*right) : std::nullopt;
      count && (*count < 0 || *count >= 8 * type->bytes()) && warns_of_shifts) {
    diagnostics_.warning(
        op.place(), fmt::format("a shift of '{}' by {} bits has no defined result", describe(*type), *count));
  }
  return make(op, type, Binary{op.text, left, right});
}

const Expr* Checker::assignment(const Token& op, const Expr* target, const Expr* value) {
  modify(*target);
  if (op.is("=")) {
    convert(*value, *target->type, "assigning");
    outlives_pointer(*value, *target);
    if (Variable* pointer = target->variable(); pointer && pointer->type->is(Kind::pointer)) {
      pointer->targets.push_back(value);
    }
  } else {
    const Type* result = binary_type(op, op.text.substr(0, op.text.size() - 1), *target, *value);
    convert(op, *result, false, *target->type, "assigning");
  }
  return make(op, target->type, Assignment{op.text, target, value});
}

const Expr* Checker::conditional(const Token& at, const Expr* test, const Expr* then, const Expr* otherwise) {
  const Type* a = value_type(*then);
  const Type* b = value_type(*otherwise);
  const Type* type = nullptr;
  if (a->is_number() && b->is_number()) {
    type = types_.common(a, b);
  } else if (a->is(Kind::none) || b->is(Kind::none)) {
    type = types_.none;
  } else if (b->is(Kind::pointer) && is_null_pointer(*then)) {
    type = b;
  } else if ((a->is(Kind::pointer) && is_null_pointer(*otherwise)) || compatible(*a, *b)) {
    type = a;
  } else if (a->is(Kind::pointer) && b->is(Kind::pointer)) {
    type = types_.pointer_to(types_.none);
  }
  if (!type || then->type->holds_resources() || otherwise->type->holds_resources()) {
    fault(at, "incompatible operand types ('{}' and '{}')", describe(*then->type),
          describe(*otherwise->type));
  }
  return make(at, type, Conditional{condition(test), then, otherwise});
}

const Expr* Checker::cast(const Token& at, const Type* type, const Expr* operand) {
  const Type* from = value_type(*operand);
  const bool is_word = from->is_integer() || from->is(Kind::pointer) || from->is(Kind::null);
  const bool allowed = type->is(Kind::none) || (type->is_number() && from->is_number()) ||
                       (type->is_integer() && (is_word || from->is_resource())) ||
                       (type->is(Kind::pointer) && is_word) ||
                       (type->is_resource() && !type->is(Kind::chan) && !type->is_connection() &&
                        (from->is_integer() || from->kind() == type->kind() ||
                         (type->is_unsafe_resource &&
                          (is_null_pointer(*operand) || (type->is_channel() && from->is_channel())))));
  if (!allowed) fault(at, "cannot cast '{}' to '{}'", describe(*operand->type), describe(*type));
  // This is NULL. It keeps C's type, but can also stand wherever `null` can.
  if (type->is(Kind::pointer) && type->base()->is(Kind::none) && is_null_pointer(*operand))
    return make(at, type, Null{});
  return make(at, type, Cast{operand});
}

const Expr* Checker::reinterpretation(const Token& at, const Expr* operand, const Type* type) {
  const Type& from = *operand->type;
  const auto has_size = [](const Type& t) { return t.is_complete() || t.is_open_array(); };
  if (!has_size(from) || !has_size(*type) || from.holds_resources() || type->holds_resources() ||
      from.is(Kind::results) || from.is(Kind::null) || type->is(Kind::reference) ||
      type->element().size() == 0) {
    fault(at, "cannot reinterpret '{}' as '{}'", describe(from), describe(*type));
  }
  if (is_chosen_array(*operand)) fault(at, "reinterpret each array, and then choose between them");
  if (type->is_open_array() && type->base()->size() == 0)
    fault(at, "the elements of '{}' are empty", describe(*type));
  if (from.is_complete() && type->is_open_array())
    type = types_.array_of(type->base(), from.size() / type->base()->size());
  if (from.is_complete() && type->size() > from.size()) {
    fault(at, "'{}' is larger than the '{}' that it reinterprets", describe(*type), describe(from));
  }
  if (operand->is_lvalue) take_address(*operand);
  type = types_.qualified(type, from.element().is_const, false);
  return make(at, type, Reinterpretation{operand}, operand->is_lvalue);
}

const Expr* Checker::subscript(const Token& at, const Expr* array, const Expr* index) {
  if (array->type->is_integer() && !index->type->is_integer()) std::swap(array, index);
  const Type& type = *array->type;
  if (!type.is_array() && !type.is(Kind::pointer)) fault(at, "subscripted value is not an array or pointer");
  if (!type.base()->is_complete())
    fault(at, "subscript of pointer to incomplete type '{}'", describe(*type.base()));
  const auto value = integer_value(*integer(index, "array subscript"));
  bool is_checked = checks_arrays;
  if (value && type.is_array() && type.length() > 0) {
    const bool is_inside = *value >= 0 && *value < type.length();
    // <ctype.h> has sizeof(""[c]).
    if (!is_inside && is_checked && !array->as<String>()) {
      diagnostics_.warning(
          index->at->place(),
          fmt::format("index {} is outside the array, which has {} elements", *value, type.length()));
    }
    is_checked &= !is_inside;
  }
  return make(at, type.base(), Subscript{array, index, is_checked}, true);
}

const Expr* Checker::member(const Token& op, const Expr* object, const Token& name) {
  if (const Type& type = *object->type; type.element().interface()) {
    fault(op, "{}",
          type.is_array() ? "this is an array of ends; choose one with a subscript"
                          : "an end of an interface is not a pointer; write '.'");
  }
  if (op.is("->")) {
    const Type* pointer = types_.decayed(object->type);
    if (!pointer->is(Kind::pointer))
      fault(op, "member reference type '{}' is not a pointer", describe(*pointer));
    object = make(op, pointer->base(), Unary{"*", object, false, checks_arrays}, true);
    object = make(op, object->type, Group{object}, true);
  }
  if (!object->type->is(Kind::record)) {
    fault(op, "member reference base type '{}' is not a structure or union", describe(*object->type));
  }
  for (;;) {
    const Type& type = *object->type;
    const auto found = type.record()->index.find(name.text);
    if (found == type.record()->index.end() || !type.is_complete()) {
      fault(name, "no member named '{}' in '{}'", name.text, describe(type));
    }
    const Field& field = type.record()->fields[found->second];
    object = make(name, types_.qualified(field.type, type.is_const, type.is_volatile),
                  Member{object, found->second}, object->is_lvalue);
    if (!field.name.empty()) return object;
  }
}

const Expr* Checker::size_of(const Token& at, const Type* type, const Expr* operand) {
  if (at.is("_Alignof")) return make(at, types_.unsigned_int, Number{type->alignment()});
  if (operand && type->is_open_array()) {
    const Expr* length = make(at, types_.unsigned_int, Bound{operand});
    const Expr* each = make(at, types_.unsigned_int, Number{type->base()->size()});
    return make(at, each->type, Group{make(at, each->type, Binary{"*", length, each})});
  }
  if (!type->is_complete())
    fault(at, "invalid application of 'sizeof' to incomplete type '{}'", describe(*type));
  return make(at, types_.unsigned_int, Number{type->size()});
}

const Expr* Checker::is_null(const Token& at, const Expr* operand) {
  const Variable* variable = operand->variable();
  const Type& type = *operand->type;
  if (!(variable && variable->is_reference()) && !type.is_array() && !type.is_resource() &&
      !type.is(Kind::pointer)) {
    fault(*operand->at, "'isnull' needs a reference, an array or a resource, not '{}'", describe(type));
  }
  return make(at, types_.signed_int, IsNull{operand});
}

const Expr* Checker::condition(const Expr* value) {
  if (!value_type(*value)->is_scalar()) {
    fault(*value->at, "a condition must be a number or a pointer, not '{}'", describe(*value->type));
  }
  return value;
}

const Expr* Checker::integer(const Expr* value, std::string_view what) {
  if (!value->type->is_integer())
    fault(*value->at, "{} must be an integer, not '{}'", what, describe(*value->type));
  return value;
}

std::int64_t Checker::constant(const Expr* value, std::string_view what) {
  const auto result = integer_value(*integer(value, what));
  if (result) return *result;
  need_value(*value);
  fault(*value->at, "{} must be a constant", what);
}

// If a variable is part of it too, no version would help, and the fault is to be reported at once.
void Checker::need_value(const Expr& value) {
  std::set<const Variable*> seen;
  std::set<std::size_t> parameters;
  for (Expressions pending{&value}; !pending.empty();) {
    const Expr& e = *pending.back();
    pending.pop_back();
    const Variable* measured = e.as<Bound>() ? e.as<Bound>()->array->variable() : nullptr;
    if (measured && measured->static_length()) {
      pending.push_back(measured->static_length());
      continue;
    }
    for (const Expr* operand : operands_of(e)) pending.push_back(operand);
    const Variable* variable = e.variable();
    if (e.as<Call>()) return;
    if (!variable || variable->constant || variable->is_index || !seen.insert(variable).second) continue;
    if (variable->is_fixed_by_callers && variable->parameter >= 0) {
      parameters.insert(variable->parameter);
    } else if (variable->type->is_integer() && variable->type->is_const && variable->initializer) {
      collect_values(*variable->initializer, pending);
    } else {
      return;
    }
  }
  needed_parameters.merge(parameters);
}

void Checker::modify(const Expr& target) {
  const Type& type = *target.type;
  if (type.holds_resources())
    fault(*target.at, "cannot assign to '{}': resources are not copied", describe(type));
  if (type.is_array()) fault(*target.at, "array type '{}' is not assignable", describe(type));
  if (!target.is_lvalue || !type.is_complete()) fault(*target.at, "expression is not assignable");
  if (type.is_const)
    fault(*target.at, "cannot assign to a value of const-qualified type '{}'", describe(type));
  Variable* root = root_of(target);
  if (root && root->is_index) fault(*target.at, "cannot assign to the index of a replicator");
  if (root && root->par_depth < par_depth) root->is_written_in_par = true;
}

void Checker::take_address(const Expr& object) {
  if (!object.is_lvalue)
    fault(*object.at, "cannot take the address of an rvalue of type '{}'", describe(*object.type));
  if (const Field* field = field_of(object); field && field->bits >= 0) {
    fault(*object.at, "a bit-field has no address");
  }
  if (Variable* root = root_of(object)) root->is_address_taken = true;
}

}  // namespace toolchain::xc
