// The first half of a declaration: the specifiers that name a type.
#include <algorithm>

#include "toolchain/xc/parser.hpp"

namespace toolchain::xc {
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

}  // namespace

bool Parser::starts_type(std::size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.kind == Token::Kind::keyword) {
    return is_number_word(token) ||
           is_any(token, {"void", "const", "volatile", "struct", "union", "enum", "typeof", "__attribute",
                          "chan", "chanend", "streaming", "port", "buffered", "timer", "tileref"});
  }
  if (!token.is_identifier()) return false;
  if (is_any(token, {"in", "out"}) && is_any(peek(ahead + 1), {"port", "buffered"})) return true;
  const Symbol* symbol = find(token.text);
  return symbol && std::holds_alternative<const Type*>(*symbol);
}

bool Parser::starts_declaration() const {
  if (peek().is("unsafe") && !find("unsafe")) return starts_type(1);
  return starts_type() || is_any(peek(), {"typedef", "extern", "static", "auto", "register", "inline",
                                          "transaction", "_Static_assert"});
}

// specifiers = (other-specifier | "const" | "volatile" | number-word | named-type)+
Parser::Specifiers Parser::specifiers() {
  const Nested nested(*this);
  const Token& start = peek();
  Specifiers result;
  std::multiset<std::string_view> words;
  bool is_const = false;
  bool is_volatile = false;
  for (;;) {
    const bool has_type = result.type || !words.empty();
    if (!has_type) refuse_later_xc();
    if (accept("const")) {
      is_const = true;
    } else if (accept("volatile")) {
      is_volatile = true;
    } else if (other_specifier(result)) {
      continue;
    } else if (is_number_word(peek()) && !result.type) {
      words.insert(next().text);
    } else if (has_type) {
      break;
    } else if (peek().is("transaction") || (peek().is("select") && !starts_type())) {
      result.kind = next().is("select") ? Function::Kind::select : Function::Kind::transaction;
      result.type = types_.none;
    } else if (starts_type() || peek().is("{")) {
      result.type = named_type();
    } else if (&peek() != &start && !peek(1).is_identifier()) {
      result.type = types_.signed_int;  // as in `extern f(int);`
    } else if (peek().is_identifier() && peek(1).is("(") && !body_.function) {
      result.type = types_.signed_int;  // as in `main() {`
    } else {
      if (peek().is_identifier()) fault(peek(), "unknown type name '{}'", peek().text);
      fault(peek(), "expected a type");
    }
  }
  if (!result.type) result.type = number_type(types_, start, std::move(words));
  result.type = types_.qualified(result.type, is_const, is_volatile);
  return result;
}

// other-specifier = storage-class | "inline" | "_Noreturn" | "unsafe" | attributes
bool Parser::other_specifier(Specifiers& result) {
  if (is_any(peek(), {"typedef", "extern", "static"})) {
    if (!result.storage.empty()) fault(peek(), "cannot combine '{}' with '{}'", peek().text, result.storage);
    result.storage = next().text;
  } else if (accept("inline")) {
    result.is_inline = true;
  } else if (accept("_Noreturn")) {
    result.attributes.is_noreturn = true;
  } else if (peek().is("__attribute")) {
    attributes(result.attributes);
  } else if (peek().is("unsafe") && (starts_type(1) || (peek(1).is_identifier() && peek(2).is("(")))) {
    next();
  } else {
    return accept("auto") || accept("register");
  }
  return true;
}

// named-type = "void" | typedef-name | "typeof" "(" (type-name | expression) ")"
//            | record-type | enum-type | results-type | resource-type
const Type* Parser::named_type() {
  if (peek().is("struct") || peek().is("union")) return record_type();
  if (peek().is("enum")) return enum_type();
  if (peek().is("{")) return results_type();
  if (peek().is("void") && !is_any(peek(1), {"port", "buffered"})) {
    next();
    return types_.none;
  }
  if (accept("typeof")) {
    expect("(");
    const Type* type = starts_type() ? type_name() : expression()->type;
    if (type->is(Kind::null)) fault(peek(), "'null' has no type");
    expect(")");
    return type;
  }
  if (!peek().is_identifier() || is_any(peek(1), {"port", "buffered"})) return resource_type();
  Type type = *std::get<const Type*>(*find(peek().text));
  type.alias = next().text;
  return types_.add(type);
}

// resource-type = "streaming"? ("chan" | "chanend") | "timer" | "tileref"
//               | port-words "port" (":" width)? port-words
const Type* Parser::resource_type() {
  if (accept("timer")) return types_.add({.kind = Kind::timer});
  if (accept("tileref")) return types_.add({.kind = Kind::tileref});
  Type type{.is_streaming = accept("streaming")};
  if (type.is_streaming || peek().is("chan") || peek().is("chanend")) {
    type.kind = accept("chan") ? Kind::chan : Kind::chanend;
    if (type.is(Kind::chanend)) expect("chanend");
    return types_.add(type);
  }
  type.kind = Kind::port;
  port_words(type);
  expect("port");
  if (accept(":")) {
    const Expr* width = primary();
    const std::int64_t bits = check_.constant(width, "a port's width");
    if (bits != 1 && bits != 4 && bits != 8 && bits != 16 && bits != 32) {
      fault(*width->at, "a port's width is 1, 4, 8, 16 or 32");
    }
    type.transfer_width = static_cast<int>(bits);
  }
  if (peek(1).kind != Token::Kind::punctuator || peek(1).is("?") || peek(1).is("&")) port_words(type);
  return types_.add(type);
}

// port-words = ("in" | "out" | "void" | "buffered")*
void Parser::port_words(Type& type) {
  for (; is_any(peek(), {"in", "out", "void", "buffered"}); next()) {
    using enum Type::Direction;
    if (peek().is("buffered")) {
      type.is_buffered = true;
    } else {
      if (type.direction != both) fault(peek(), "a port has one direction at most");
      type.direction = peek().is("in") ? in : peek().is("out") ? out : any;
    }
  }
}

// results-type = "{" type-name ("," type-name)* "}"
const Type* Parser::results_type() {
  const Token& open = expect("{");
  if (!starts_type()) fault(open, "expected a declaration");
  Record& record = unit_.records.emplace_back();
  do {
    const Token& at = peek();
    const Type* type = type_name();
    if (!type->is_scalar() && !(type->is(Kind::record) && type->is_complete() && !type->holds_resources())) {
      fault(at, "'{}' cannot be one of several results", describe(*type));
    }
    record.fields.push_back({.type = type});
  } while (accept(","));
  expect("}");
  if (record.fields.size() == 1) return record.fields[0].type;
  record.lay_out();
  return types_.add({.kind = Kind::results, .record = &record});
}

// record-type = ("struct" | "union") attributes tag? ("{" fields "}" attributes)?
const Type* Parser::record_type() {
  const Token& keyword = next();
  Attributes said;
  attributes(said);
  const Token* tag = peek().is("{") ? nullptr : &identifier();
  const Type* type = nullptr;
  for (auto scope = scopes_.rbegin(); tag && !type && scope != scopes_.rend(); ++scope) {
    if (scope->tags.contains(tag->text)) type = scope->tags[tag->text];
    if (peek().is("{") || peek().is(";")) break;
  }
  if (!type) {
    Record& record =
        unit_.records.emplace_back(Record{.tag = tag ? tag->text : "", .is_union = keyword.is("union")});
    const bool keeps_tag = tag && scopes_.size() == 2;
    record.c_tag =
        keeps_tag ? std::string(record.tag) : fmt::format("{}__{}", record.tag, unit_.records.size());
    type = types_.add({.kind = Kind::record, .record = &record});
    if (tag) scopes_.back().tags[tag->text] = type;
  } else if (!type->record || type->record->is_union != keyword.is("union")) {
    fault(*tag, "'{}' was declared with a different kind of tag", tag->text);
  }
  if (!peek().is("{")) return type;
  Record body{.tag = type->record->tag, .c_tag = type->record->c_tag, .is_union = keyword.is("union")};
  fields(body);
  if (type->record->is_complete) fault(*tag, "redefinition of '{}'", describe(*type));
  attributes(said);
  body.is_packed = said.is_packed;
  body.pack = packing_.back();
  body.alignment = std::max(said.alignment, 1);
  body.lay_out();
  if (body.size > max_object_size) fault(keyword, "'{}' is too large", describe(*type));
  if (body.depth > max_nesting) fault(keyword, "nesting is deeper than the limit of {} levels", max_nesting);
  *type->record = std::move(body);
  unit_.complete_records.push_back(type->record);
  return type;
}

// fields = (specifiers (field ("," field)*)? ";")*
// field  = declarator (":" width)?
void Parser::fields(Record& record) {
  for (expect("{"); !accept("}"); expect(";")) {
    if (peek().is(";")) continue;
    const Token& start = peek();
    const Type* base = specifiers().type;
    if (peek().is(";")) {
      if (base->is(Kind::record) && base->record->tag.empty()) add_field(record, start, {.type = base});
      continue;
    }
    do {
      const Token& at = peek();
      Declarator d = declarator(base);
      Field field{.name = d.name ? d.name->text : "", .type = d.type};
      if (accept(":")) {
        const std::int64_t bits = check_.constant(conditional(), "the width of a bit-field");
        const std::int64_t most = d.type->c_name == "_Bool" ? 1 : 8 * d.type->size();
        if (!d.type->is_integer() || bits < (d.name ? 1 : 0) || bits > most) fault(at, "invalid bit-field");
        field.bits = static_cast<int>(bits);
        attributes(d.attributes);
      } else if (!d.name) {
        fault(at, "expected a member's name");
      }
      field.alignment = d.attributes.alignment;
      field.is_packed = d.attributes.is_packed;
      add_field(record, d.name ? *d.name : at, field);
    } while (accept(","));
  }
}

void Parser::add_field(Record& record, const Token& at, Field field) {
  const Type& type = *field.type;
  if ((!type.is_complete() && !type.is_open_array()) || type.is(Kind::reference) || type.is(Kind::results) ||
      type.holds(Kind::chan)) {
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
  } else if (type.record) {
    for (const auto& inner : type.record->index) add_name(inner.first);
  }
  record.fields.push_back(field);
}

// enum-type = "enum" tag? ("{" (name ("=" constant)? ","?)* "}")?
const Type* Parser::enum_type() {
  next();
  Attributes ignored;
  attributes(ignored);
  const Token* tag = peek().is("{") ? nullptr : &identifier();
  if (!accept("{")) {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (scope->tags.contains(tag->text) && !scope->tags[tag->text]->record) return scope->tags[tag->text];
    }
    fault(*tag, "'enum {}' is not defined", tag->text);
  }
  bool needs_unsigned = false;
  for (std::int64_t value = 0; !peek().is("}"); ++value) {
    const Token& name = identifier();
    attributes(ignored);
    if (accept("=")) value = check_.constant(conditional(), "an enumerator's value");
    if (value < INT32_MIN || value > UINT32_MAX)
      fault(name, "the value of '{}' does not fit in a word", name.text);
    needs_unsigned |= value > INT32_MAX;
    if (scopes_.size() == 2) release_standard_name(name, *types_.signed_int);
    bind(name, Number{value});
    if (!accept(",")) break;
  }
  expect("}");
  const Type* type = types_.integer(4, needs_unsigned);
  if (tag && !scopes_.back().tags.emplace(tag->text, type).second)
    fault(*tag, "redefinition of '{}'", tag->text);
  return type;
}

// attributes = ("__attribute__" "(" "(" attribute? ("," attribute)* ")" ")")*
void Parser::attributes(Attributes& result) {
  while (accept("__attribute")) {
    expect("(");
    expect("(");
    while (!accept(")")) {
      if (!accept(",")) attribute(result);
    }
    expect(")");
  }
}

// attribute = word ("(" arguments ")")?
void Parser::attribute(Attributes& result) {
  const Token& at = next();
  std::string_view word = at.text;
  if (word.size() > 4 && word.starts_with("__") && word.ends_with("__"))
    word = word.substr(2, word.size() - 4);
  result.is_packed |= word == "packed";
  result.is_unused |= word == "unused";
  result.is_noreturn |= word == "noreturn";
  result.is_pure |= word == "const";
  result.is_gnu_inline |= word == "gnu_inline";
  static const std::set<std::string_view> plain = {"weak",        "used",       "noinline", "always_inline",
                                                   "constructor", "destructor", "nodebug",  "returns_twice"};
  if (plain.contains(word)) result.for_clang += fmt::format(" __attribute__(({}))", word);
  if (word == "aligned") result.alignment = 4;
  if (!peek().is("(")) return;
  const std::size_t close = position_ + (&partner() - &peek());
  next();
  if (word == "aligned") {
    const std::int64_t bytes = check_.constant(conditional(), "an alignment");
    if (bytes <= 0 || bytes > 65536 || (bytes & (bytes - 1)))
      fault(at, "an alignment is a power of 2, up to 65536");
    result.alignment = static_cast<int>(bytes);
  } else if (word == "instruction") {
    result.instruction = strings();
    if (accept(",")) result.largest_immediate = check_.constant(conditional(), "the largest immediate");
  } else if (word == "section" || word == "alias" || word == "fptrgroup") {
    result.for_clang += fmt::format(" __attribute__(({}({})))", word, string_literal(strings()));
  }
  position_ = close;
  expect(")");
}

}  // namespace toolchain::xc
