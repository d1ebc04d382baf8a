// The second half of a declaration: the declarator that builds on the type, and the initial value.
#include <algorithm>
#include <utility>

#include "toolchain/xc/constant.hpp"
#include "toolchain/xc/parser.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

// How many parts an initialiser can give.
std::int64_t part_count(const Type& type) {
  if (type.is_array())
    return type.length < 0 ? max_object_size / std::max<std::int64_t>(type.base->size(), 1) : type.length;
  return static_cast<std::int64_t>(type.record->fields.size());
}

bool is_padding(const Type& type, std::int64_t position) {
  if (type.is_array() || position >= part_count(type)) return false;
  const Field& field = type.record->fields[position];
  return field.name.empty() && field.bits >= 0;
}

bool is_text_for(const Expr& value, const Type& type) {
  return value.bare().as<String>() && type.is_array() && type.base->is_integer() && type.base->bytes == 1;
}

// The tile of a list is that of each value in it that names none.
void place_on(Initializer& initializer, int tile) {
  if (initializer.value && !initializer.tile) initializer.tile = tile;
  for (Initializer& part : initializer.parts) place_on(part, tile);
}

}  // namespace

// declarator = pointers ("(" declarator ")" | name?) suffixes ("asm" "(" string ")")? attributes
Parser::Declarator Parser::declarator(const Type* type) {
  const Nested nested(*this);
  const Token& start = peek();
  bool is_nullable = false;
  if (peek().is("[")) refuse_later_xc();
  type = pointers(type, is_nullable);
  Declarator result;
  const Token& inner = peek(1);
  if (peek().is("(") && (inner.is("*") || inner.is("&") || inner.is("?") || inner.is("(") ||
                         (inner.is_identifier() && !starts_type(1) && !peek(2).is_identifier()))) {
    // What follows the parentheses binds first.
    const std::size_t open = position_;
    position_ += &partner() - &peek() + 1;
    type = suffixes(type);
    const std::size_t end = std::exchange(position_, open + 1);
    result = declarator(type);
    expect(")");
    position_ = end;
  } else {
    const bool is_word =
        peek().kind == Token::Kind::keyword && !peek().is("__attribute") && !peek().is("asm");
    if (peek().is_identifier() || is_word) result.name = &identifier();
    result.type = suffixes(type);
  }
  if (result.type->depth > max_nesting)
    fault(start, "nesting is deeper than the limit of {} levels", max_nesting);
  if (is_nullable) {
    Type nullable = *result.type;
    if (!nullable.is(Kind::reference) && !nullable.is_array() && !nullable.is_resource()) {
      fault(start, "only a reference, an array or a resource can be nullable");
    }
    nullable.is_nullable = true;
    result.type = types_.add(nullable);
  }
  if (accept("asm")) {
    expect("(");
    result.attributes.symbol = strings();
    if (result.attributes.symbol.empty()) fault(peek(), "an assembler name cannot be empty");
    expect(")");
  }
  attributes(result.attributes);
  return result;
}

// pointers = ("*" qualifier* | "&" | "?")*
const Type* Parser::pointers(const Type* type, bool& is_nullable) {
  for (;;) {
    if (accept("?")) {
      is_nullable = true;
      continue;
    }
    if (!peek().is("*") && !peek().is("&")) return type;
    if (type->is(Kind::reference) || type->is(Kind::results) || type->holds(Kind::chan) ||
        (peek().is("&") && (type->is(Kind::none) || type->is(Kind::function)))) {
      fault(peek(), "cannot have a {} to '{}'", peek().is("*") ? "pointer" : "reference", describe(*type));
    }
    if (type->depth > max_nesting)
      fault(peek(), "nesting is deeper than the limit of {} levels", max_nesting);
    Type pointer{.kind = next().is("*") ? Kind::pointer : Kind::reference, .base = type};
    for (Attributes ignored;; attributes(ignored)) {
      if (peek().is("movable") && (peek(1).is_identifier() || !body_.function)) {
        fault(peek(),
              "movable pointers ('movable') are not supported: this compiler takes the XC of the XS1 years");
      }
      if (accept("const")) {
        pointer.is_const = true;
      } else if (accept("volatile")) {
        pointer.is_volatile = true;
      } else if (accept("unsafe")) {
        pointer.is_unsafe = true;
      } else if (peek().is("alias") && peek(1).is_identifier()) {
        next();
      } else if (!accept("restrict") && !peek().is("__attribute")) {
        break;
      }
    }
    type = types_.add(pointer);
  }
}

// suffixes = (array-suffix | function-suffix)*
const Type* Parser::suffixes(const Type* type) {
  if (peek().is("[")) return array_suffix(type);
  return peek().is("(") ? function_suffix(type) : type;
}

// array-suffix = "[" (constant | parameter-name)? "]"
const Type* Parser::array_suffix(const Type* type) {
  const Nested nested(*this);
  const Token& open = expect("[");
  Type array{.kind = Kind::array};
  while (accept("restrict") || accept("const") || accept("static")) continue;
  const Symbol* symbol = find(peek().text);
  const auto* variable = symbol ? std::get_if<Variable*>(symbol) : nullptr;
  if (parameter_lists_ && peek().is_identifier() && peek(1).is("]") &&
      (!symbol || (variable && !(*variable)->constant))) {
    array.bound_name = next().text;
  } else if (!peek().is("]")) {
    array.length = check_.constant(conditional(), "the length of an array");
    if (array.length < 0) fault(open, "the length of an array cannot be negative");
  }
  expect("]");
  array.base = suffixes(type);
  if (!array.base->is_complete() || array.base->is(Kind::reference) || array.base->is(Kind::results)) {
    fault(open, "cannot have an array of '{}'", describe(*array.base));
  }
  if (array.length > max_object_size || array.size() > max_object_size) fault(open, "array is too large");
  return types_.add(array);
}

// function-suffix = "(" ("void" | parameter ("," parameter)* ("," "...")?)? ")"
const Type* Parser::function_suffix(const Type* result) {
  const Token& open = expect("(");
  if (result->is_array() || result->is(Kind::function) || result->is(Kind::reference) ||
      result->holds(Kind::chan) || (result->is(Kind::record) && result->holds_resources())) {
    fault(open, "a function cannot return '{}'", describe(*result));
  }
  Signature& signature = unit_.signatures.emplace_back(Signature{.is_c = is_in_c_});
  Type function{.kind = Kind::function, .base = result, .signature = &signature};
  if (peek().is("void") && peek(1).is(")")) next();
  ++parameter_lists_;
  for (bool more = !peek().is(")"); more; more = accept(",")) {
    signature.is_variadic = !signature.parameters.empty() && accept("...");
    if (signature.is_variadic) break;
    function.depth += signature.parameters.emplace_back(parameter()).type->depth;
  }
  --parameter_lists_;
  expect(")");
  for (const Parameter& array : signature.parameters) {
    const std::string_view bound = array.type->bound_name;
    const auto gives_bound = [&](const Parameter& p) {
      return p.name && p.name->is(bound) && p.type->is_integer();
    };
    if (!bound.empty() &&
        std::none_of(signature.parameters.begin(), signature.parameters.end(), gives_bound)) {
      fault(array.name ? *array.name : open, "the length '{}' is neither a constant nor an integer parameter",
            bound);
    }
  }
  return types_.add(function);
}

// parameter = specifiers declarator
Parameter Parser::parameter() {
  const Token& start = peek();
  auto [name, type, ignored] = declarator(specifiers().type);
  if (type->is(Kind::function)) type = types_.pointer_to(type);
  if (type->is(Kind::reference) && type->base->is_array()) {
    // Arrays are passed by reference anyway.
    Type array = *type->base;
    array.is_nullable = type->is_nullable;
    type = types_.add(array);
  }
  check_.parameter(name ? *name : start, *type);
  return {name, type};
}

// type-name = specifiers declarator
const Type* Parser::type_name() {
  const Declarator abstract = declarator(specifiers().type);
  if (abstract.name) fault(*abstract.name, "expected a type without a name");
  return abstract.type;
}

// initializer = ("on" tile ":")? assignment | "{" parts "}"
// An array of unknown length gets its length here.
Initializer Parser::initializer(const Type*& type) {
  Initializer result;
  const Token& start = peek();
  if (!type->is_complete() && !type->is_open_array())
    fault(start, "'{}' is an incomplete type", describe(*type));
  if (start.is("{") || starts_placed_list() || !type->is_aggregate()) {
    fill(result, *type, nullptr);
  } else {
    result.value = assignment();
    if (type->is_array() && !is_text_for(*result.value, *type)) {
      fault(start, "an array's initialiser is a list in braces, or a string for characters");
    }
    if (type->is_array()) {
      fill(result, *type, result.value);
    } else {
      check_.convert(*result.value, *type, "initialising with");
    }
  }
  if (type->is_open_array()) {
    std::int64_t length = result.value ? result.value->type->length : 0;
    for (const Initializer& part : result.parts) length = std::max(length, part.position + 1);
    type = types_.array_of(type->base, length);
  }
  return result;
}

// Tells `on tile[0]: { ... }` from an `on` that belongs to the first value of a list without braces.
bool Parser::starts_placed_list() const {
  if (!peek().is("on")) return false;
  const std::size_t colon = peek(2).is("[") ? 3 + peek(2).span : 2;
  return peek(colon).is(":") && peek(colon + 1).is("{");
}

// Reads the value of one object. Without braces, only the type of its `first` expression tells whether that
// is the whole of an aggregate or just its first part.
void Parser::fill(Initializer& out, const Type& type, const Expr* first) {
  const Nested nested(*this);
  if (!first && type.is_aggregate() && type.holds_resources() && starts_placed_list()) {
    const int tile = tile_index(unit_, *placement());
    fill(out, type, nullptr);
    return place_on(out, tile);
  }
  if (!first && accept("{")) {
    if (type.is_aggregate() &&
        !(type.is_array() && type.base->is_integer() && peek().kind == Token::Kind::string)) {
      fill_parts(out, type, nullptr, true);
    } else {
      fill(out, type, nullptr);
      accept(",");
    }
    if (!peek().is("}") && (&peek() - 1)->is(",")) fault(peek(), "too many values for '{}'", describe(type));
    expect("}");
    return;
  }
  if (!first && peek().is("on") && type.holds_resources()) {
    if (type.is_aggregate()) return fill_parts(out, type, nullptr, false);
    out.tile = tile_index(unit_, *placement());
  }
  if (!first) first = assignment();
  if (is_text_for(*first, type)) {
    if (type.length >= 0 && first->type->length - 1 > type.length)
      fault(*first->at, "the string is too long for the array");
  } else if (type.is_aggregate() && !(type.record && first->type->record == type.record)) {
    if (part_count(type) == 0) fault(*first->at, "too many values for '{}'", describe(type));
    return fill_parts(out, type, first, false);
  } else if (type.is_resource()) {
    check_.initial_resource(*first, type);
  } else {
    check_.convert(*first, type, "initialising with");
  }
  out.value = first;
}

// parts = (designator* "="? initializer ","?)*
void Parser::fill_parts(Initializer& out, const Type& type, const Expr* first, bool is_braced) {
  const auto is_designator = [](const Token& token) { return token.is(".") || token.is("["); };
  for (std::int64_t position = 0; first || !peek().is("}");) {
    while (is_padding(type, position)) ++position;
    const bool is_designated = !first && is_designator(peek());
    if (is_designated) position = designator(type);
    if (position >= part_count(type)) return skip_extra_values(type);
    const Type& part_type = type.is_array() ? *type.base : *type.record->fields[position].type;
    if (part_type.is_open_array()) fault(peek(), "an array member of unknown length takes no initialiser");
    Initializer& part = out.parts.emplace_back(Initializer{.position = position++});
    if (is_designated && is_designator(peek()) && part_type.is_aggregate()) {
      fill_parts(part, part_type, nullptr, false);
    } else {
      if (is_designated) expect("=");
      fill(part, part_type, std::exchange(first, nullptr));
    }
    while (is_padding(type, position)) ++position;
    if (type.record && type.record->is_union) position = part_count(type);
    // Without braces of its own, the aggregate leaves the comma to the list around it.
    if (!is_braced && (position >= part_count(type) || peek(1).is("}") || is_designator(peek(1)))) return;
    if (!accept(",")) return;
  }
}

// As in C, they are only a warning.
void Parser::skip_extra_values(const Type& type) {
  diagnostics_.warning(peek().place(), fmt::format("too many values for '{}'", describe(type)));
  while (!peek().is("}")) {
    const unsigned span = next().span;
    position_ += span;
  }
}

// designator = "[" constant "]" | "." name
std::int64_t Parser::designator(const Type& type) {
  const Token& at = next();
  if (at.is("[") != type.is_array()) fault(at, "this designator does not suit '{}'", describe(type));
  if (type.is_array()) {
    const std::int64_t index = check_.constant(conditional(), "an index");
    if (index < 0 || index >= part_count(type)) fault(at, "index {} is outside the array", index);
    expect("]");
    return index;
  }
  const Token& name = identifier();
  const auto found = type.record->index.find(name.text);
  if (found == type.record->index.end())
    fault(name, "no member named '{}' in '{}'", name.text, describe(type));
  // A member of an anonymous struct or union is designated again inside it.
  if (type.record->fields[found->second].name.empty()) position_ -= 2;
  return static_cast<std::int64_t>(found->second);
}

}  // namespace toolchain::xc
