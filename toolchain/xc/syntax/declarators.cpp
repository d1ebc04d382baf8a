// The second half of a declaration: the declarator that builds on the type, and the initial value.
#include <algorithm>
#include <utility>

#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;

// How many parts an initialiser can give.
std::int64_t part_count(const Type& type) {
  if (type.is_array())
    return type.length() < 0 ? max_object_size / std::max<std::int64_t>(type.base()->size(), 1)
                             : type.length();
  return static_cast<std::int64_t>(type.record()->fields.size() - type.record()->hidden_fields);
}

bool is_padding(const Type& type, std::int64_t position) {
  if (type.is_array() || position >= part_count(type)) return false;
  const Field& field = type.record()->fields[position];
  return field.name.empty() && field.bits >= 0;
}

bool is_text_for(const Expr& value, const Type& type) {
  return value.bare().as<String>() && type.is_array() && type.base()->is_integer() &&
         type.base()->bytes() == 1;
}

// An older program may call a pointer `alias` or `movable`.
bool names_the_pointer(const Parser& p) {
  const Token& next = p.peek(1);
  return next.is("=") || next.is(";") || next.is("[") ||
         (p.peek().is("alias") && p.parameter_lists && !next.is_identifier());
}

// Whether the length in a parameter's brackets is worked out from other parameters, as in `int a[2 * n]`.
bool depends_on_parameters(const Parser& p, const Token& open) {
  return std::any_of(&open, &open + open.span, [&](const Token& token) {
    if (!token.is_identifier() || (&token)[-1].is(".") || (&token)[-1].is("struct")) return false;
    const Symbol* symbol = p.find(token.text);
    const auto* variable = symbol ? std::get_if<Variable*>(symbol) : nullptr;
    return !symbol || (variable && !(*variable)->is_static() && !(*variable)->constant);
  });
}

// The tile of a list is that of each value in it that names none.
void place_on(Initializer& initializer, int tile) {
  if (initializer.value && !initializer.tile) initializer.tile = tile;
  for (Initializer& part : initializer.parts) place_on(part, tile);
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static const Type* pointers(Parser& p, const Type* type, bool& is_nullable);
static const Type* suffixes(Parser& p, const Type* type);
static const Type* array_suffix(Parser& p, const Type* type);
static Parameter parameter(Parser& p);
static bool starts_placed_list(const Parser& p);
static void fill(Parser& p, Initializer& out, const Type& type, const Expr* first);
static void fill_parts(Parser& p, Initializer& out, const Type& type, const Expr* first, bool is_braced);
static void skip_extra_values(Parser& p, const Type& type);
static std::int64_t designator(Parser& p, const Type& type);

// declarator = pointers ("(" declarator ")" | name?) suffixes ("asm" "(" string ")")? attributes
Declarator declarator(Parser& p, const Type* type) {
  const Nested nested(p);
  const Token& start = p.peek();
  bool is_nullable = false;
  type = pointers(p, type, is_nullable);
  Declarator result;
  const Token& inner = p.peek(1);
  if (p.peek().is("(") && (inner.is("*") || inner.is("&") || inner.is("?") || inner.is("(") ||
                           (inner.is_identifier() && !starts_type(p, 1) && !p.peek(2).is_identifier()))) {
    // What follows the parentheses binds first.
    const std::size_t open = p.position;
    p.position += &p.partner() - &p.peek() + 1;
    type = suffixes(p, type);
    const std::size_t end = std::exchange(p.position, open + 1);
    result = declarator(p, type);
    p.expect(")");
    p.position = end;
  } else {
    const bool is_word =
        p.peek().kind == Token::Kind::keyword && !p.peek().is("__attribute") && !p.peek().is("asm");
    if (p.peek().is_identifier() || is_word) result.name = &p.identifier();
    result.type = suffixes(p, type);
  }
  if (result.type->depth > max_nesting)
    fault(start, "nesting is deeper than the limit of {} levels", max_nesting);
  if (is_nullable) {
    Type nullable = *result.type;
    if (!nullable.is(Kind::reference) && !nullable.is_array() && !nullable.is_resource()) {
      fault(start, "only a reference, an array or a resource can be nullable");
    }
    nullable.is_nullable = true;
    result.type = p.types.add(nullable);
  }
  if (p.accept("asm")) {
    p.expect("(");
    result.attributes.symbol = strings(p);
    if (result.attributes.symbol.empty()) fault(p.peek(), "an assembler name cannot be empty");
    p.expect(")");
  }
  attributes(p, result.attributes);
  return result;
}

// pointers  = ("*" qualifier* | "&" | "?")*
// qualifier = "const" | "volatile" | "unsafe" | "movable" | "restrict" | "alias" | attributes
static const Type* pointers(Parser& p, const Type* type, bool& is_nullable) {
  for (;;) {
    if (p.accept("?")) {
      is_nullable = true;
      continue;
    }
    if (!p.peek().is("*") && !p.peek().is("&")) return type;
    if (type->is(Kind::reference) || type->is(Kind::results) || type->holds(Kind::chan) ||
        type->is_connection() || (p.peek().is("&") && (type->is(Kind::none) || type->is(Kind::function)))) {
      fault(p.peek(), "cannot have a {} to '{}'", p.peek().is("*") ? "pointer" : "reference",
            describe(*type));
    }
    if (type->depth > max_nesting)
      fault(p.peek(), "nesting is deeper than the limit of {} levels", max_nesting);
    Type pointer = p.next().is("*") ? Type{Pointer{type}} : Type{Reference{type}};
    Pointer of_reference{};
    Pointer& form = pointer.is(Kind::pointer) ? std::get<Pointer>(pointer.form) : of_reference;
    // C's pointers follow no rules. The standard library's are still followed, so that `memset` counts as a
    // write.
    form.is_unsafe = p.is_in_c && !p.peek().file->is_system;
    for (Attributes ignored;; attributes(p, ignored)) {
      if (p.accept("const")) {
        pointer.is_const = true;
      } else if (p.accept("volatile")) {
        pointer.is_volatile = true;
      } else if (p.accept("unsafe")) {
        form.is_unsafe = true;
      } else if (p.accept("restrict")) {
        form.is_restricted = true;
      } else if ((p.is_word("movable") || p.is_word("alias")) && !names_the_pointer(p)) {
        (p.next().is("movable") ? form.is_movable : form.is_alias) = true;
      } else if (!p.peek().is("__attribute")) {
        break;
      }
    }
    type = p.types.add(pointer);
  }
}

// suffixes = (array-suffix | function-suffix)*
static const Type* suffixes(Parser& p, const Type* type) {
  if (p.peek().is("[") && !starts_attribute(p)) return array_suffix(p, type);
  return p.peek().is("(") ? function_suffix(p, type) : type;
}

// array-suffix = "[" (conditional | parameter-name)? "]"
static const Type* array_suffix(Parser& p, const Type* type) {
  const Nested nested(p);
  const Token& open = p.expect("[");
  Array array;
  while (p.accept("restrict") || p.accept("const") || p.accept("static")) continue;
  const Symbol* symbol = p.find(p.peek().text);
  const auto* variable = symbol ? std::get_if<Variable*>(symbol) : nullptr;
  if (p.parameter_lists && p.peek().is_identifier() && p.peek(1).is("]") &&
      (!symbol || (variable && !(*variable)->constant))) {
    array.bound_name = p.next().text;
  } else if (p.parameter_lists && depends_on_parameters(p, open)) {
    p.position = &open + open.span - p.unit.tokens.list.data();
  } else if (!p.peek().is("]")) {
    const Expr* length = conditional(p);
    if (!p.parameter_lists && !integer_value(*length) && is_fixed_by_callers(*length)) {
      array.static_length = length;
    } else {
      array.length = p.check.constant(length, "the length of an array");
      if (array.length < 0) fault(open, "the length of an array cannot be negative");
    }
  }
  p.expect("]");
  array.base = suffixes(p, type);
  if (array.static_length && array.base->holds_resources())
    p.check.constant(array.static_length, "the length of an array of resources");
  if (const auto* row = array.base->as<Array>()) {
    if (row->static_length) p.check.constant(row->static_length, "the length of a row");
    // Each version of the function will have the true length.
    if (!row->bound_name.empty()) {
      p.row_lengths.emplace(row->bound_name, &open);
      array.base = p.types.array_of(row->base, 1);
    }
  }
  if (!array.base->is_complete() || array.base->is(Kind::reference) || array.base->is(Kind::results)) {
    fault(open, "cannot have an array of '{}'", describe(*array.base));
  }
  if (array.length > max_object_size || Type{array}.size() > max_object_size)
    fault(open, "array is too large");
  return p.types.add({array});
}

// function-suffix = "(" ("void" | parameter ("," parameter)* ("," "...")?)? ")"
const Type* function_suffix(Parser& p, const Type* result) {
  const Token& open = p.expect("(");
  if (result->is_array() || result->is(Kind::function) || result->is(Kind::reference) ||
      result->holds(Kind::chan) || result->is_connection() ||
      (result->is(Kind::record) && result->holds_resources())) {
    fault(open, "a function cannot return '{}'", describe(*result));
  }
  Signature& signature = p.unit.signatures.emplace_back(Signature{.is_c = p.is_in_c});
  Type function{FunctionType{result, &signature}};
  if (p.peek().is("void") && p.peek(1).is(")")) p.next();
  ++p.parameter_lists;
  for (bool more = !p.peek().is(")"); more; more = p.accept(",")) {
    signature.is_variadic = !signature.parameters.empty() && p.accept("...");
    if (signature.is_variadic) break;
    function.depth += signature.parameters.emplace_back(parameter(p)).type->depth;
  }
  --p.parameter_lists;
  p.expect(")");
  for (const Parameter& array : signature.parameters) {
    const std::string_view bound = array.type->bound_name();
    const auto gives_bound = [&](const Parameter& each) {
      return each.name && each.name->is(bound) && each.type->is_integer();
    };
    if (!bound.empty() &&
        std::none_of(signature.parameters.begin(), signature.parameters.end(), gives_bound)) {
      fault(array.name ? *array.name : open, "the length '{}' is neither a constant nor an integer parameter",
            bound);
    }
  }
  for (const auto& [length, where] : p.row_lengths) {
    const auto gives_it = [&](const Parameter& each) {
      return each.is_static && each.name && each.name->is(length);
    };
    if (std::none_of(signature.parameters.begin(), signature.parameters.end(), gives_it) || p.body.function ||
        p.parameter_lists)
      fault(*where, "the length of a row must be a constant or a 'static const' parameter");
  }
  return p.types.add(function);
}

// parameter = specifiers declarator
static Parameter parameter(Parser& p) {
  const Token& start = p.peek();
  const Specifiers said = specifiers(p);
  auto [name, type, ignored] = declarator(p, said.type);
  const bool is_static = said.storage == "static";
  if (is_static && !type->is_const) fault(start, "a 'static' parameter must also be 'const'");
  if (type->is(Kind::function)) type = p.types.pointer_to(type);
  if (type->is(Kind::reference) && type->base()->is_array()) {
    // Arrays are passed by reference anyway.
    Type array = *type->base();
    array.is_nullable = type->is_nullable;
    type = p.types.add(array);
  }
  if (p.is_in_c && type->is_resource() && !start.file->is_system) {
    // C has no way to say that one may be null.
    Type nullable = *type;
    nullable.is_nullable = true;
    type = p.types.add(nullable);
  }
  p.check.parameter(name ? *name : start, *type);
  return {name, type, is_static && type->is_integer()};
}

// type-name = specifiers declarator
const Type* type_name(Parser& p) {
  const Declarator abstract = declarator(p, specifiers(p).type);
  if (abstract.name) fault(*abstract.name, "expected a type without a name");
  if (abstract.type->is_array() && abstract.type->as<Array>()->static_length)
    p.check.constant(abstract.type->as<Array>()->static_length, "the length of an array");
  return abstract.type;
}

// initializer = ("on" tile ":")? assignment | "{" parts "}"
// An array of unknown length gets its length here.
Initializer initializer(Parser& p, const Type*& type) {
  Initializer result;
  const Token& start = p.peek();
  if (!type->is_complete() && !type->is_open_array())
    fault(start, "'{}' is an incomplete type", describe(*type));
  if (start.is("{") || starts_placed_list(p) || !type->is_aggregate()) {
    fill(p, result, *type, nullptr);
  } else {
    result.value = assignment(p);
    if (type->is_array() && !is_text_for(*result.value, *type)) {
      fault(start, "an array's initialiser is a list in braces, or a string for characters");
    }
    if (type->is_array()) {
      fill(p, result, *type, result.value);
    } else {
      p.check.convert(*result.value, *type, "initialising with");
    }
  }
  if (type->is_open_array()) {
    std::int64_t length = result.value ? result.value->type->length() : 0;
    for (const Initializer& part : result.parts) length = std::max(length, part.position + 1);
    type = p.types.array_of(type->base(), length);
  }
  return result;
}

// Tells `on tile[0]: { ... }` from an `on` that belongs to the first value of a list without braces.
static bool starts_placed_list(const Parser& p) {
  if (!p.peek().is("on")) return false;
  const std::size_t colon = p.peek(2).is("[") ? 3 + p.peek(2).span : 2;
  return p.peek(colon).is(":") && p.peek(colon + 1).is("{");
}

// Reads the value of one object. Without braces, only the type of its `first` expression tells whether that
// is the whole of an aggregate or just its first part.
static void fill(Parser& p, Initializer& out, const Type& type, const Expr* first) {
  const Nested nested(p);
  if (!first && type.is_aggregate() && type.holds_resources() && starts_placed_list(p)) {
    const int tile = tile_index(p.unit, *placement(p));
    fill(p, out, type, nullptr);
    return place_on(out, tile);
  }
  if (!first && p.accept("{")) {
    if (type.is_aggregate() &&
        !(type.is_array() && type.base()->is_integer() && p.peek().kind == Token::Kind::string)) {
      fill_parts(p, out, type, nullptr, true);
    } else {
      fill(p, out, type, nullptr);
      p.accept(",");
    }
    if (!p.peek().is("}") && (&p.peek() - 1)->is(","))
      fault(p.peek(), "too many values for '{}'", describe(type));
    p.expect("}");
    return;
  }
  if (!first && p.peek().is("on") && type.holds_resources()) {
    if (type.is_aggregate()) return fill_parts(p, out, type, nullptr, false);
    out.tile = tile_index(p.unit, *placement(p));
  }
  if (!first) first = assignment(p);
  if (is_text_for(*first, type)) {
    if (type.length() >= 0 && first->type->length() - 1 > type.length())
      fault(*first->at, "the string is too long for the array");
  } else if (type.is_aggregate() && !(type.record() && first->type->record() == type.record())) {
    if (part_count(type) == 0) fault(*first->at, "too many values for '{}'", describe(type));
    return fill_parts(p, out, type, first, false);
  } else if (type.is_resource() && !(type.is_unsafe_resource && !first->type->is_integer())) {
    p.check.initial_resource(*first, type);
  } else {
    p.check.convert(*first, type, "initialising with");
  }
  out.value = first;
}

// parts = (designator* "="? initializer ","?)*
static void fill_parts(Parser& p, Initializer& out, const Type& type, const Expr* first, bool is_braced) {
  const auto is_designator = [](const Token& token) { return token.is(".") || token.is("["); };
  for (std::int64_t position = 0; first || !p.peek().is("}");) {
    while (is_padding(type, position)) ++position;
    const bool is_designated = !first && is_designator(p.peek());
    if (is_designated) position = designator(p, type);
    if (position >= part_count(type)) return skip_extra_values(p, type);
    const Type& part_type = type.is_array() ? *type.base() : *type.record()->fields[position].type;
    if (part_type.is_open_array()) fault(p.peek(), "an array member of unknown length takes no initialiser");
    Initializer& part = out.parts.emplace_back(Initializer{.position = position++});
    if (is_designated && is_designator(p.peek()) && part_type.is_aggregate()) {
      fill_parts(p, part, part_type, nullptr, false);
    } else {
      if (is_designated) p.expect("=");
      fill(p, part, part_type, std::exchange(first, nullptr));
    }
    while (is_padding(type, position)) ++position;
    if (type.record() && type.record()->is_union) position = part_count(type);
    // Without braces of its own, the aggregate leaves the comma to the list around it.
    if (!is_braced && (position >= part_count(type) || p.peek(1).is("}") || is_designator(p.peek(1)))) return;
    if (!p.accept(",")) return;
  }
}

// As in C, they are only a warning.
static void skip_extra_values(Parser& p, const Type& type) {
  p.diagnostics.warning(p.peek().place(), fmt::format("too many values for '{}'", describe(type)));
  while (!p.peek().is("}")) {
    const unsigned span = p.next().span;
    p.position += span;
  }
}

// designator = "[" constant "]" | "." name
static std::int64_t designator(Parser& p, const Type& type) {
  const Token& at = p.next();
  if (at.is("[") != type.is_array()) fault(at, "this designator does not suit '{}'", describe(type));
  if (type.is_array()) {
    const std::int64_t index = p.check.constant(conditional(p), "an index");
    if (index < 0 || index >= part_count(type)) fault(at, "index {} is outside the array", index);
    p.expect("]");
    return index;
  }
  const Token& name = p.identifier();
  const auto found = type.record()->index.find(name.text);
  if (found == type.record()->index.end())
    fault(name, "no member named '{}' in '{}'", name.text, describe(type));
  // A member of an anonymous struct or union is designated again inside it.
  if (type.record()->fields[found->second].name.empty()) p.position -= 2;
  return static_cast<std::int64_t>(found->second);
}

}  // namespace toolchain::xc::grammar
