// The first half of a declaration: the specifiers that name a type.
#include <algorithm>
#include <ranges>

#include "isa/text.hpp"
#include "toolchain/xc/syntax/grammar.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), token.text) != words.end();
}

bool is_number_word(const Token& token) {
  return is_any(token, {"char", "short", "int", "long", "signed", "unsigned", "float", "double", "_Bool"});
}

// The words may come in any order, so they are sorted first.
const Type* number_type(Types& types, const Token& at, std::multiset<std::string_view> words) {
  const bool is_unsigned = words.erase("unsigned");
  const bool is_signed = words.erase("signed");
  std::string rest;
  for (std::string_view word : words) rest += fmt::format("{}{}", rest.empty() ? "" : " ", word);
  if (!is_signed && !is_unsigned) {
    if (rest == "char") return types.character;
    if (rest == "_Bool") return types.boolean;
    if (rest == "float") return types.single;
    if (rest == "double" || rest == "double long") return types.real;
  }
  static const std::map<std::string_view, int> sizes = {
      {"char", 1},     {"short", 2},     {"int short", 2},    {"", 4}, {"int", 4}, {"long", 4},
      {"int long", 4}, {"long long", 8}, {"int long long", 8}};
  const auto size = sizes.find(rest);
  if (size == sizes.end() || (is_signed && is_unsigned)) fault(at, "invalid combination of type specifiers");
  return types.integer(size->second, is_unsigned);
}

// After `struct S { ... }`, another type can only be the start of the next declaration.
void refuse_missing_semicolon(const Parser& p) {
  if (p.position == 0 || p.is_in_c || p.peek().kind != Token::Kind::keyword || !starts_type(p)) return;
  if (const Token& last = p.unit.tokens.list[p.position - 1]; last.is("}"))
    fault(last, "expected ';' after '}}'");
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static bool other_specifier(Parser& p, Specifiers& specifiers);
static const Type* named_type(Parser& p);
static const Type* resource_type(Parser& p);
static void port_words(Parser& p, Port& type);
static const Type* results_type(Parser& p);
static const Type* record_type(Parser& p);
static void fields(Parser& p, Record& record);
static void add_field(Record& record, const Token& at, Field field);
static void add_extent_fields(Parser& p, Record& record, const Token& at);
static const Type* enum_type(Parser& p);

// The name is a type of XC's, and also a function in <time.h>.
bool calls_clock(const Parser& p, std::size_t ahead) {
  return p.peek(ahead).is("clock") && p.peek(ahead + 1).is("(") && p.peek(ahead + 2).is(")") &&
         p.externals.contains("clock");
}

void unknown_type(const Parser& p) {
  const Token& name = p.peek();
  if (name.is("bool")) fault(name, "unknown type name 'bool'; it is declared in <stdbool.h>");
  const bool has_role = is_any(name, {"client", "server"}) && p.peek(1).is_identifier();
  const Token& type = p.peek(has_role);
  const auto tag = p.scopes[1].tags.find(type.text);
  if (tag != p.scopes[1].tags.end() && tag->second->interface())
    fault(type, "'{0}' is not a typedef; write 'interface {0}'", type.text);
  fault(type, "unknown {} name '{}'", has_role ? "interface" : "type", type.text);
}

bool starts_type(const Parser& p, std::size_t ahead) {
  const Token& token = p.peek(ahead);
  if (token.kind == Token::Kind::keyword) {
    return is_number_word(token) ||
           is_any(token, {"void", "const", "volatile", "struct", "union", "enum", "typeof", "__attribute",
                          "chan", "chanend", "streaming", "port", "buffered", "timer", "tileref"});
  }
  if (!token.is_identifier()) return false;
  if (starts_interface_type(p, ahead)) return true;
  if (p.is_word("unsafe", ahead) && !p.peek(ahead + 1).is("unsafe")) return starts_type(p, ahead + 1);
  if (is_any(token, {"in", "out"}) && is_any(p.peek(ahead + 1), {"port", "buffered"})) return true;
  if (calls_clock(p, ahead)) return false;
  const Symbol* symbol = p.find(token.text);
  return symbol && std::holds_alternative<const Type*>(*symbol);
}

bool starts_declaration(const Parser& p) {
  std::size_t ahead = 0;
  while (starts_attribute(p, ahead) && p.peek(ahead).span) ahead += p.peek(ahead).span + 1;
  return starts_type(p, ahead) || is_any(p.peek(ahead), {"typedef", "extern", "static", "auto", "register",
                                                         "inline", "transaction", "_Static_assert"});
}

// specifiers = (other-specifier | "const" | "volatile" | number-word | named-type)+
Specifiers specifiers(Parser& p) {
  const Nested nested(p);
  const Token& start = p.peek();
  Specifiers result;
  std::multiset<std::string_view> words;
  bool is_const = false;
  bool is_volatile = false;
  for (;;) {
    const bool has_type = result.type || !words.empty();
    if (p.accept("const")) {
      is_const = true;
    } else if (p.accept("volatile")) {
      is_volatile = true;
    } else if (other_specifier(p, result)) {
      continue;
    } else if (is_number_word(p.peek()) && !result.type) {
      words.insert(p.next().text);
    } else if (has_type) {
      refuse_missing_semicolon(p);
      break;
    } else if (p.peek().is("transaction") || (p.peek().is("select") && !starts_type(p))) {
      result.kind = p.next().is("select") ? Function::Kind::select : Function::Kind::transaction;
      result.type = p.types.none;
    } else if (starts_type(p) || p.peek().is("{")) {
      result.type = named_type(p);
    } else if (&p.peek() != &start && !p.peek(1).is_identifier()) {
      result.type = p.types.signed_int;  // as in `extern f(int);`
    } else if (p.peek().is_identifier() && p.peek(1).is("(") && !p.body.function) {
      result.type = p.types.signed_int;  // as in `main() {`
    } else if (p.peek().is_identifier() && is_any(p.peek(1), {"[", "="}) && !p.body.function &&
               !p.parameter_lists) {
      p.diagnostics.warning(p.peek().place(),
                            fmt::format("'{}' has no type, and is taken to be 'int'", p.peek().text));
      result.type = p.types.signed_int;
    } else {
      if (p.peek().is_identifier()) unknown_type(p);
      fault(p.peek(), "expected a type");
    }
  }
  if (!result.type) result.type = number_type(p.types, start, std::move(words));
  result.type = p.types.qualified(result.type, is_const, is_volatile);
  if (result.is_unsafe && result.type->is_resource() && !result.type->is(Kind::chan) &&
      !result.type->is_connection()) {
    Type unsafe = *result.type;
    unsafe.is_unsafe_resource = true;
    result.type = p.types.add(unsafe);
  }
  return result;
}

// other-specifier = storage-class | "inline" | "_Noreturn" | "unsafe" | "service" | attributes
static bool other_specifier(Parser& p, Specifiers& result) {
  if (is_any(p.peek(), {"typedef", "extern", "static"})) {
    if (!result.storage.empty())
      fault(p.peek(), "cannot combine '{}' with '{}'", p.peek().text, result.storage);
    result.storage = p.next().text;
  } else if (p.accept("inline")) {
    result.is_inline = true;
  } else if (p.accept("_Noreturn")) {
    result.attributes.is_noreturn = true;
  } else if (p.peek().is("__attribute") || starts_attribute(p)) {
    attributes(p, result.attributes);
  } else if (p.is_word("unsafe") && (p.peek(1).is_identifier() || p.peek(1).kind == Token::Kind::keyword ||
                                     p.peek(1).is("{") || (result.type && result.type->is_resource()))) {
    p.next();
    result.is_unsafe = true;
  } else if (p.is_word("service") && !result.type && p.peek(1).is_identifier() && p.peek(2).is("(") &&
             p.peek(3).is("chanend")) {
    p.next();
    result.is_service = true;
    result.type = p.types.none;
  } else {
    return p.accept("auto") || p.accept("register");
  }
  return true;
}

// named-type = "void" | typedef-name | "typeof" "(" (type-name | expression) ")"
//            | record-type | enum-type | results-type | interface-type | resource-type
static const Type* named_type(Parser& p) {
  if (p.peek().is("struct") || p.peek().is("union")) return record_type(p);
  if (p.peek().is("enum")) return enum_type(p);
  if (starts_interface_type(p, 0)) return interface_type(p);
  if (p.peek().is("{")) return results_type(p);
  if (p.peek().is("void") && !is_any(p.peek(1), {"port", "buffered"})) {
    p.next();
    return p.types.none;
  }
  if (p.accept("typeof")) {
    p.expect("(");
    const Type* type = starts_type(p) ? type_name(p) : expression(p)->type;
    if (type->is(Kind::null)) fault(p.peek(), "'null' has no type");
    p.expect(")");
    return type;
  }
  if (!p.peek().is_identifier() || is_any(p.peek(1), {"port", "buffered"})) return resource_type(p);
  Type type = *std::get<const Type*>(*p.find(p.peek().text));
  type.alias = p.next().text;
  return p.types.add(type);
}

// resource-type = "streaming"? ("chan" | "chanend") | "timer" | "tileref"
//               | port-words "port" (":" width)? port-words
static const Type* resource_type(Parser& p) {
  if (p.accept("timer")) return p.types.add({Timer{}});
  if (p.accept("tileref")) return p.types.add({TileRef{}});
  if (const bool is_streaming = p.accept("streaming");
      is_streaming || p.peek().is("chan") || p.peek().is("chanend")) {
    if (p.accept("chan")) return p.types.add({Chan{is_streaming}});
    p.expect("chanend");
    return p.types.add({ChanEnd{is_streaming}});
  }
  Port type;
  port_words(p, type);
  p.expect("port");
  if (p.accept(":")) {
    const Expr* width = primary(p);
    const std::int64_t bits = p.check.constant(width, "a port's width");
    if (bits != 1 && bits != 4 && bits != 8 && bits != 16 && bits != 32) {
      fault(*width->at, "a port's width is 1, 4, 8, 16 or 32");
    }
    type.transfer_width = static_cast<int>(bits);
  }
  if (p.peek(1).kind != Token::Kind::punctuator || p.peek(1).is("?") || p.peek(1).is("&"))
    port_words(p, type);
  return p.types.add({type});
}

// port-words = ("in" | "out" | "void" | "buffered")*
static void port_words(Parser& p, Port& type) {
  for (; is_any(p.peek(), {"in", "out", "void", "buffered"}); p.next()) {
    using enum Port::Direction;
    if (p.peek().is("buffered")) {
      type.is_buffered = true;
    } else {
      if (type.direction != both) fault(p.peek(), "a port has one direction at most");
      type.direction = p.peek().is("in") ? in : p.peek().is("out") ? out : any;
    }
  }
}

// results-type = "{" type-name ("," type-name)* "}"
static const Type* results_type(Parser& p) {
  const Token& open = p.expect("{");
  if (!starts_type(p)) fault(open, "expected a declaration");
  Record& record = p.unit.records.emplace_back();
  do {
    const Token& at = p.peek();
    const Type* type = type_name(p);
    if (!type->is_scalar() && !type->is_unsafe_resource &&
        !(type->is(Kind::record) && type->is_complete() && !type->holds_resources())) {
      fault(at, "'{}' cannot be one of several results", describe(*type));
    }
    record.fields.push_back({.type = type});
  } while (p.accept(","));
  p.expect("}");
  if (record.fields.size() == 1) return record.fields[0].type;
  record.lay_out();
  return p.types.add({Results{&record}});
}

// record-type = ("struct" | "union") attributes tag? ("{" fields "}" attributes)?
static const Type* record_type(Parser& p) {
  const Token& keyword = p.next();
  Attributes said;
  attributes(p, said);
  const Token* tag = p.peek().is("{") ? nullptr : &p.identifier();
  const Type* type = nullptr;
  for (auto scope = p.scopes.rbegin(); tag && !type && scope != p.scopes.rend(); ++scope) {
    if (scope->tags.contains(tag->text)) type = scope->tags[tag->text];
    if (p.peek().is("{") || p.peek().is(";")) break;
  }
  if (!type) {
    Record& record =
        p.unit.records.emplace_back(Record{.tag = tag ? tag->text : "", .is_union = keyword.is("union")});
    const bool keeps_tag = tag && p.scopes.size() == 2;
    record.c_tag =
        keeps_tag ? std::string(record.tag) : fmt::format("{}__{}", record.tag, p.unit.records.size());
    type = p.types.add({RecordType{&record}});
    if (tag) p.scopes.back().tags[tag->text] = type;
  } else if (!type->record() || type->record()->is_union != keyword.is("union")) {
    fault(*tag, "'{}' was declared with a different kind of tag", tag->text);
  }
  if (!p.peek().is("{")) return type;
  Record body{.tag = type->record()->tag, .c_tag = type->record()->c_tag, .is_union = keyword.is("union")};
  fields(p, body);
  if (type->record()->is_complete) fault(*tag, "redefinition of '{}'", describe(*type));
  attributes(p, said);
  body.is_packed = said.is_packed;
  body.pack = p.packing.back();
  body.alignment = std::max(said.alignment, 1);
  add_extent_fields(p, body, keyword);
  body.lay_out();
  if (body.size > max_object_size) fault(keyword, "'{}' is too large", describe(*type));
  if (body.depth > max_nesting) fault(keyword, "nesting is deeper than the limit of {} levels", max_nesting);
  *type->record() = std::move(body);
  p.unit.complete_records.push_back(type->record());
  return type;
}

// fields = (specifiers (field ("," field)*)? ";")*
// field  = declarator (":" width)?
static void fields(Parser& p, Record& record) {
  for (p.expect("{"); !p.accept("}"); p.expect(";")) {
    if (p.peek().is(";")) continue;
    const Token& start = p.peek();
    const Type* base = specifiers(p).type;
    if (p.peek().is(";")) {
      if (base->is(Kind::record) && base->record()->tag.empty()) add_field(record, start, {.type = base});
      continue;
    }
    do {
      const Token& at = p.peek();
      Declarator d = declarator(p, base);
      Field field{.name = d.name ? d.name->text : "", .type = d.type};
      if (p.accept(":")) {
        const std::int64_t bits = p.check.constant(conditional(p), "the width of a bit-field");
        const std::int64_t most = d.type->c_name() == "_Bool" ? 1 : 8 * d.type->size();
        if (!d.type->is_integer() || bits < (d.name ? 1 : 0) || bits > most) fault(at, "invalid bit-field");
        field.bits = static_cast<int>(bits);
        attributes(p, d.attributes);
      } else if (!d.name) {
        fault(at, "expected a member's name");
      }
      field.alignment = d.attributes.alignment;
      field.is_packed = d.attributes.is_packed;
      add_field(record, d.name ? *d.name : at, field);
    } while (p.accept(","));
  }
}

static void add_field(Record& record, const Token& at, Field field) {
  const Type& type = *field.type;
  if ((!type.is_complete() && !type.is_open_array()) || type.is(Kind::reference) || type.is(Kind::results) ||
      type.holds(Kind::chan) || type.is_connection() ||
      (type.is_array() && type.as<Array>()->static_length)) {
    fault(at, "a member cannot have type '{}'", describe(type));
  }
  if (record.is_union && (type.holds_resources() || type.is_open_array())) {
    fault(at, "a union cannot hold '{}'", describe(type));
  }
  if (!record.fields.empty() && record.fields.back().type->is_open_array()) {
    fault(at, "a member cannot follow an array of unknown length");
  }
  const auto add_name = [&](std::string_view name) {
    if (!record.index.emplace(name, record.fields.size()).second) fault(at, "duplicate member '{}'", name);
  };
  if (!field.name.empty()) {
    add_name(field.name);
  } else if (type.record()) {
    for (const auto& inner : type.record()->index) add_name(inner.first);
  }
  record.fields.push_back(field);
}

// Makes room for the bounds of the struct's safe pointers. C may share a struct that is in a header, so that
// keeps its size, unless its pointers are of a kind that C does not have.
static void add_extent_fields(Parser& p, Record& record, const Token& at) {
  if (record.is_union || record.is_packed || record.pack || record.may_run_on()) return;
  const bool is_only_xc = isa::has_suffix(at.file->name, ".xc");
  for (std::size_t i = 0, declared = record.fields.size(); i < declared; ++i) {
    const Type& type = *record.fields[i].type;
    if (!type.element().is_checked_pointer()) continue;
    const Pointer& kind = *type.element().as<Pointer>();
    if (!is_only_xc && !kind.is_movable && !kind.is_alias) continue;
    record.fields[i].extents = record.fields.size();
    record.fields.push_back({.type = p.types.array_of(p.types.unsigned_int, type.size() / 4 * extent_words)});
    ++record.hidden_fields;
  }
}

// enum-type = "enum" tag? ("{" (name ("=" constant)? ","?)* "}")?
static const Type* enum_type(Parser& p) {
  p.next();
  Attributes ignored;
  attributes(p, ignored);
  const Token* tag = p.peek().is("{") ? nullptr : &p.identifier();
  if (!p.accept("{")) {
    for (auto& scope : std::views::reverse(p.scopes)) {
      if (scope.tags.contains(tag->text) && scope.tags[tag->text]->is_integer()) return scope.tags[tag->text];
    }
    fault(*tag, "'enum {}' is not defined", tag->text);
  }
  bool needs_unsigned = false;
  for (std::int64_t value = 0; !p.peek().is("}"); ++value) {
    const Token& name = p.identifier();
    attributes(p, ignored);
    if (p.accept("=")) value = p.check.constant(conditional(p), "an enumerator's value");
    if (value < INT32_MIN || value > UINT32_MAX)
      fault(name, "the value of '{}' does not fit in a word", name.text);
    needs_unsigned |= value > INT32_MAX;
    if (p.scopes.size() == 2) release_standard_name(p, name, *p.types.signed_int);
    p.bind(name, Number{value});
    if (!p.accept(",")) break;
  }
  p.expect("}");
  const Type* type = p.types.integer(4, needs_unsigned);
  if (tag && !p.scopes.back().tags.emplace(tag->text, type).second)
    fault(*tag, "redefinition of '{}'", tag->text);
  return type;
}

}  // namespace toolchain::xc::grammar
