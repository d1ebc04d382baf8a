// Interfaces: their declarations, the calls that clients make, and the cases that serve them.
#include <algorithm>
#include <utility>

#include "toolchain/xc/syntax/grammar.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;

bool is_role(const Token& token) { return token.is("client") || token.is("server"); }

bool names_interface(const Parser& p, std::size_t ahead) {
  const Token& next = p.peek(ahead + 1);
  if (p.is_word("interface", ahead)) return next.is_identifier() || next.is("{");
  const Symbol* symbol = p.find(p.peek(ahead).text);
  const auto* type = symbol ? std::get_if<const Type*>(symbol) : nullptr;
  return type && (*type)->has_role(Role::both);
}

const Method* find_method(const Interface& interface, std::string_view name) {
  const auto found = std::find_if(interface.methods.begin(), interface.methods.end(),
                                  [&](const Method& method) { return method.name->is(name); });
  return found == interface.methods.end() ? nullptr : &*found;
}

[[noreturn]] void no_such_method(const Interface& interface, const Token& name) {
  fault(name, "interface '{}' has no function '{}'", interface.name, name.text);
}

// Whether a value of the type, or one that such a function passes, means nothing on another tile.
bool is_tied_to_tile(const Type& type) {
  if (type.is(Kind::pointer)) return !type.is_unsafe();
  if (type.holds_resources() || (type.base() && is_tied_to_tile(*type.base()))) return true;
  const auto is_tied = [](const auto& part) { return is_tied_to_tile(*part.type); };
  if (type.is(Kind::results))
    return std::any_of(type.record()->fields.begin(), type.record()->fields.end(), is_tied);
  return type.signature() &&
         std::any_of(type.signature()->parameters.begin(), type.signature()->parameters.end(), is_tied);
}

// What the checker takes a use of the interface's next method for: a function that is also given an end.
Function* stand_in(Parser& p, Interface& interface, const Token& name, Role role, const Type* result,
                   Signature signature) {
  signature.parameters.insert(signature.parameters.begin(),
                              {nullptr, p.types.add({InterfaceType{&interface, role}})});
  return &p.unit.functions.emplace_back(Function{
      .name = p.unit.make_token(name, fmt::format("{}.{}", interface.name, name.text)),
      .type = p.types.add({FunctionType{result, &p.unit.signatures.emplace_back(std::move(signature))}}),
      .interface = &interface,
      .method = interface.methods.size()});
}

// The token before the name of the function, in `i[j].f(`, or null.
const Token* find_dot(const Parser& p) {
  if (!p.peek().is_identifier()) return nullptr;
  for (std::size_t ahead = 1;;) {
    const Token& token = p.peek(ahead);
    if (token.is(".") && p.peek(ahead + 2).is("(")) return &token;
    if (!token.is("[") && !token.is(".") && !token.is("->")) return nullptr;
    ahead += token.is("[") ? token.span + 1 : 2;
  }
}

const Variable* case_variable(Parser& p, const Token* name, const Type* type) {
  if (!name) return nullptr;
  if (type->is_array()) {
    Type array = *type;
    Type reference{.is_nullable = std::exchange(array.is_nullable, false)};
    reference.form = Reference{p.types.add(array)};
    type = p.types.add(reference);
  }
  Variable& variable = new_variable(p, *name, type, Variable::Storage::local);
  variable.is_defined = variable.attributes.is_unused = true;
  p.bind(*name, &variable);
  return &variable;
}

// method = attributes "slave"? specifiers declarator ";"
void method(Parser& p, Interface& interface) {
  Attributes before;
  attributes(p, before);
  const bool is_slave = p.accept("slave");
  const Token& start = p.peek();
  const Specifiers said = specifiers(p);
  const Declarator d = declarator(p, said.type);
  if (!d.name || !d.type->is(Kind::function))
    fault(start, "an interface holds only declarations of functions");
  if (!p.row_lengths.empty())
    fault(*p.row_lengths.begin()->second, "in an interface, the length of a row must be a constant");
  if (find_method(interface, d.name->text)) fault(*d.name, "redefinition of '{}'", d.name->text);
  const auto has = [&](std::string_view word) { return before.has(word) || said.attributes.has(word); };
  if (is_slave != has("notification"))
    fault(*d.name, "a notification is declared as '[[notification]] slave void {}(void)'", d.name->text);

  Method made{d.name, d.type, is_slave, has("clears_notification")};
  interface.notifications += is_slave;
  p.check.method(interface, made);
  if (is_tied_to_tile(*d.type)) interface.ties_to_tile = d.name;
  made.send = stand_in(p, interface, *d.name, is_slave ? Role::server : Role::client, d.type->base(),
                       *d.type->signature());
  made.accept = stand_in(p, interface, *d.name, is_slave ? Role::client : Role::server, p.types.none, {});
  made.accept->is_select_handler = true;
  interface.methods.push_back(made);
  p.expect(";");
}

// tagged-interface = "interface" tag? ("{" method* "}" attributes)?
const Type* tagged_interface(Parser& p) {
  const Token& keyword = p.expect("interface");
  const Token* tag = p.peek().is("{") ? nullptr : &p.identifier();
  // Interfaces belong to the file, wherever they are first named.
  auto& tags = p.scopes[1].tags;
  const Type* type = tag && tags.contains(tag->text) ? tags[tag->text] : nullptr;
  if (!type) {
    const Token& name = tag ? *tag : p.peek(p.peek().span + 1);
    Interface& made = p.unit.interfaces.emplace_back(Interface{name.is_identifier() ? name.text : "unnamed"});
    type = p.types.add({InterfaceType{&made}});
    if (tag) tags[tag->text] = type;
  } else if (!type->interface()) {
    fault(*tag, "'{}' was declared with a different kind of tag", tag->text);
  }
  if (!p.peek().is("{")) return type;
  Interface& interface = *type->as<InterfaceType>()->interface;
  if (p.body.function || p.parameter_lists) fault(keyword, "an interface is defined outside any function");
  if (std::exchange(interface.is_complete, true)) fault(*tag, "redefinition of '{}'", describe(*type));
  for (p.expect("{"); !p.accept("}");) {
    if (!p.accept(";")) method(p, interface);
  }
  Attributes said;
  attributes(p, said);
  if (said.has("sametile")) interface.ties_to_tile = &p.peek() - 3;
  return type;
}

// case-end = name (each-end | "[" expression "]" | ("." | "->") name)*
const Expr* case_end(Parser& p, Select::Case& option) {
  const Token* dot = find_dot(p);
  const Expr* end = primary(p);
  while (&p.peek() < dot) {
    option.is_for_each_end = false;
    if (p.peek().is("[") && starts_type(p, 1)) {
      end = each_end(p, end, option);
    } else if (const Token& op = p.next(); op.is("[")) {
      end = p.check.subscript(op, end, expression(p));
      p.expect("]");
    } else {
      end = p.check.member(op, end, p.identifier());
    }
  }
  if (!end->type->interface()) fault(*dot, "'{}' is not an end of an interface", describe(*end->type));
  return end;
}

// case-results = "->" (specifiers declarator | "{" (specifiers declarator ","?)* "}")
void case_results(Parser& p, const Method& method, Select::Case& option) {
  const Type& whole = *method.type->base();
  std::vector<const Type*> wanted;
  if (whole.is(Kind::results)) {
    for (const Field& field : whole.record()->fields) wanted.push_back(field.type);
  } else if (!whole.is(Kind::none)) {
    wanted.push_back(&whole);
  }
  const Token& arrow = p.peek();
  if (p.accept("->")) {
    const bool is_braced = p.accept("{");
    do {
      const Token& start = p.peek();
      const Declarator d = declarator(p, specifiers(p).type);
      const std::size_t i = option.results.size();
      if (i < wanted.size()) p.check.same_as_declared(method, start, *d.type, *wanted[i]);
      if (!d.type->is(Kind::none)) option.results.push_back(case_variable(p, d.name, d.type));
    } while (is_braced && p.accept(","));
    if (is_braced) p.expect("}");
  }
  if (option.results.size() != wanted.size()) {
    fault(arrow, "'{}' returns '{}', but this case names {} result{} with '->'", method.name->text,
          describe(whole), option.results.size(), option.results.size() == 1 ? "" : "s");
  }
}

}  // namespace

bool starts_interface_type(const Parser& p, std::size_t ahead) {
  if (!is_role(p.peek(ahead))) return names_interface(p, ahead);
  return names_interface(p, ahead + 1 + p.is_word("unsafe", ahead + 1));
}

// interface-type = role? "unsafe"? (tagged-interface | typedef-name) role?
// role           = "client" | "server"
const Type* interface_type(Parser& p) {
  const Token* role = is_role(p.peek()) && !names_interface(p, 0) ? &p.next() : nullptr;
  const bool is_unsafe = p.accept("unsafe");
  const bool is_tagged = p.is_word("interface");
  Type type = is_tagged ? *tagged_interface(p) : *std::get<const Type*>(*p.find(p.peek().text));
  if (!is_tagged) type.alias = p.next().text;
  const Token& after = p.peek(1);
  if (!role && is_role(p.peek()) &&
      (after.is_identifier() || after.is("?") || after.is("&") || after.is("*") || p.parameter_lists))
    role = &p.next();
  if (role) std::get<InterfaceType>(type.form).role = role->is("client") ? Role::client : Role::server;
  type.is_unsafe_resource = is_unsafe;
  return p.types.add(type);
}

// extension = "extends" interface-type ":" ("{" declaration* "}" | declaration)
void extension(Parser& p) {
  const Token& at = p.next();
  const Type* type = starts_interface_type(p, 0) ? interface_type(p) : nullptr;
  if (!type || type->is_connection()) fault(at, "expected 'extends client interface NAME :'");
  p.expect(":");
  p.extended = type->interface();
  std::vector<const Stmt*> none;
  if (p.accept("{")) {
    while (!p.accept("}")) {
      if (!p.accept(";")) declaration(p, none);
    }
  } else {
    declaration(p, none);
  }
  p.extended = nullptr;
}

// interface-call = name arguments
const Expr* interface_call(Parser& p, const Expr* end) {
  const Interface& interface = *end->type->interface();
  const Token& name = p.identifier();
  Function* function = nullptr;
  if (const Method* method = find_method(interface, name.text)) {
    p.check.end_for(*method, name, *end, false);
    function = method->send;
  } else if (const Symbol* symbol = p.find(fmt::format("{}.{}", interface.name, name.text))) {
    function = std::get<Function*>(*symbol);
  } else {
    no_such_method(interface, name);
  }
  Call form{p.check.make(name, function->type, FunctionName{function}), arguments(p)};
  form.arguments.insert(form.arguments.begin(), end);
  if (!choose_version(p, form)) return p.check.make(name, function->type->base(), std::move(form));
  return p.check.call(*(&p.peek() - 1), std::move(form));
}

// each-end = "[" specifiers name "]"
// It is short for a replicator over the whole array.
const Expr* each_end(Parser& p, const Expr* array, Select::Case& option) {
  const Token& open = p.expect("[");
  const Type* type = specifiers(p).type;
  const Token& name = p.identifier();
  if (!array->type->is_array()) fault(open, "'{}' is not an array", describe(*array->type));
  if (!type->is_integer()) fault(name, "the index of an array must be an integer");
  Variable& index = new_variable(p, name, type, Variable::Storage::local);
  index.is_defined = index.is_index = true;
  p.bind(name, &index);
  p.expect("]");
  const Expr* each = p.check.name(name, index);
  const Type* word = p.types.unsigned_int;
  option.is_for_each_end = option.replicators.empty();
  option.replicators.push_back(
      {&index, p.check.make(name, word, Number{0}),
       p.check.make(name, word, Binary{"<", each, p.check.make(name, word, Bound{array})}),
       p.check.make(name, type, Unary{"++", each})});
  return p.check.make(open, array->type->base(), Subscript{array, each, false}, true);
}

bool starts_interface_case(const Parser& p) { return find_dot(p) != nullptr; }

// In `case i.f(char a[n], int n)` the length is the case's own n, even if a constant of that name is in
// scope.
static const Type* case_parameters(Parser& p, const Type* result) {
  p.scopes.emplace_back();
  const Token& open = p.peek();
  for (const Token* each = &open + 1; each < &open + open.span; each += each->span + 1) {
    const Symbol* outer =
        each->is_identifier() && (each[1].is(",") || each[1].is(")")) ? p.find(each->text) : nullptr;
    if (outer && !std::holds_alternative<const Type*>(*outer))
      p.bind(*each, &new_variable(p, *each, p.types.unsigned_int, Variable::Storage::parameter));
  }
  const Type* type = function_suffix(p, result);
  p.scopes.pop_back();
  return type;
}

// interface-case = case-end "." name function-suffix case-results?
void interface_case(Parser& p, Select::Case& option) {
  const Expr* end = case_end(p, option);
  const Interface& interface = *end->type->interface();
  p.expect(".");
  const Token& name = p.identifier();
  const Method* method = find_method(interface, name.text);
  if (!method) no_such_method(interface, name);
  p.check.end_for(*method, name, *end, true);

  const std::vector<Parameter>& given = case_parameters(p, p.types.none)->signature()->parameters;
  const std::vector<Parameter>& declared = method->type->signature()->parameters;
  if (given.size() != declared.size()) {
    throw Fault{name.place(),
                fmt::format("'{}' has {} parameter{}, but this case has {}", name.text, declared.size(),
                            declared.size() == 1 ? "" : "s", given.size()),
                {{method->name->place(), "it is declared here"}}};
  }
  p.scopes.emplace_back();
  for (std::size_t i = 0; i < given.size(); ++i) {
    p.check.same_as_declared(*method, given[i].name ? *given[i].name : name, *given[i].type,
                             *declared[i].type);
    const Variable* variable = option.parameters.emplace_back(case_variable(p, given[i].name, given[i].type));
    if (!variable) continue;
    Variable& own = p.unit.variables[variable->id];
    own.is_remote = own.is_reference() && !interface.ties_to_tile;
    own.is_fixed_by_callers = declared[i].is_static;
    if (declared[i].is_static) own.largest_value = method->send->largest_argument(i + 1);
  }
  case_results(p, *method, option);
  // A parameter hides an index of the same name.
  const Scope own = std::move(p.scopes.back());
  p.scopes.pop_back();
  for (const auto& [text, symbol] : own.names) p.scopes.back().names[text] = symbol;

  const Expr* callee = p.check.make(name, method->accept->type, FunctionName{method->accept});
  option.action = p.make(name, Evaluation{p.check.make(name, p.types.none, Call{callee, {end}})});
}

}  // namespace toolchain::xc::grammar
