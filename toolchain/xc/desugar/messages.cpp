#include "toolchain/xc/desugar/messages.hpp"

#include <algorithm>
#include <span>

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

bool is_by_reference(const Type& type) { return type.is_array() || type.is(Kind::reference); }

// What a parameter of the case starts as.
const Expr* argument_of(Builder& make, const Method& method, std::size_t index, const Type& type,
                        const Expr* call) {
  const Message& message = message_of(make, method);
  const std::vector<Parameter>& declared = method.type->signature()->parameters;
  const Message::Argument& fields = message.arguments[index];
  const Expr* value = make.member(call, fields.value);
  if (type.is_checked_pointer()) {
    return make.builtin(
        "__with_extent", &type,
        {make.cast(&type, value), make.member(call, fields.extent), make.member(call, fields.extent + 1)});
  }
  if (type.is(Kind::pointer)) return make.cast(&type, value);
  if (!type.is(Kind::reference)) return value;
  if (!type.base()->is_open_array()) {
    const Expr* object = make.unary("*", make.cast(make.types.pointer_to(type.base()), value));
    if (!type.refers_to_checked_pointer()) return object;
    return make.builtin("__with_stored_extent", type.base(), {object, make.member(call, fields.extent)});
  }

  const Type& array = *declared[index].type;
  const Expr* length = array.length() >= 0 ? make.number(array.length()) : make.member(call, fields.extent);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (declared[i].name && declared[i].name->is(array.bound_name()))
      length = make.member(call, message.arguments[i].value);
  }
  return make.slice(type.base()->base(), value, make.word(length));
}

// The value of each field from the message's first argument on.
Expressions argument_values(Builder& make, const Function& sender) {
  const Type* word = make.types.unsigned_int;
  Expressions values;
  for (const Variable* parameter : std::span(sender.parameters).subspan(1)) {
    const Type& type = *parameter->type;
    const Expr* value = make.name(*parameter);
    values.push_back(is_by_reference(type)    ? make.word(make.unary("&", value))
                     : type.is(Kind::pointer) ? make.word(value)
                                              : value);
    if (parameter->has_hidden_bound) values.push_back(make.bound_of(value));
    if (type.refers_to_checked_pointer()) values.push_back(make.builtin("__stored_extent", word, {value}));
    if (type.is_checked_pointer()) {
      values.insert(values.end(), {make.builtin("__extent_start", word, {value}),
                                   make.builtin("__extent_size", word, {value})});
    }
  }
  return values;
}

const Stmt* return_results(Builder& make, const Message& message, const Expr* call) {
  Return exit;
  for (const std::size_t field : message.results) exit.values.push_back(make.member(call, field));
  if (const std::size_t extent = message.result_extent) {
    exit.values = {make.builtin("__with_extent", exit.values[0]->type,
                                {exit.values[0], make.member(call, extent), make.member(call, extent + 1)})};
  }
  return make.stmt(std::move(exit));
}

// Calls a function of `direct_call_type`, and returns what it gives.
const Stmt* return_call(Builder& make, const Function& sender, const Expr* callee) {
  const Method& method = sender.interface->methods[sender.method];
  const Message& message = message_of(make, method);
  const Type* result = direct_call_type(make, method)->base();
  Call form{callee, argument_values(make, sender)};
  form.arguments.insert(form.arguments.begin(), make.word(make.name(*sender.parameters[0])));
  const Expr* value = make.expr(result, std::move(form));
  if (result != message.type) return make.stmt(Return{{value}});
  const Variable& call = make.temporary("call", message.type);
  return make.block({make.declare(call, value), return_results(make, message, make.name(call))});
}

// Calls the server's own function for the method, if it has such functions.
const Stmt* call_directly(Builder& make, const Function& sender, const Expr* table) {
  const Method& method = sender.interface->methods[sender.method];
  const std::string group = string_literal(direct_call_group(*sender.interface, method));
  // The mapper takes a group with no members for a mistake, so it is given one that nothing points at.
  make.program.assembly.push_back(fmt::format(".fptrgroup __xc_call, {}", group));
  Variable& target = make.temporary("direct", make.types.pointer_to(direct_call_type(make, method)));
  target.attributes.for_clang = fmt::format(" __attribute__((fptrgroup({})))", group);
  const Expr* entry = make.cast(target.type, make.word_at(table, static_cast<int>(sender.method)));
  return make.when(table,
                   make.block({make.declare(target, entry), return_call(make, sender, make.name(target))}));
}

// If the file starts just one task that serves the method, that is very likely the server. A call of its case
// by name lets clang put the case inline, with the caller's constants. All else moves to a second function.
void guess_server(Builder& make, Function& sender, const Expr* table) {
  const std::vector<KnownCase>& known = make.program.known_cases[&sender.interface->methods[sender.method]];
  if (known.size() != 1 || !make.program.options.optimize) return;
  Function& otherwise = make.variant(sender, "others");
  otherwise.body = sender.body;
  const Expr* callee = make.expr(known[0].function->type, FunctionName{known[0].function});
  sender.attributes.for_clang += " __attribute__((always_inline))";
  sender.body = make.block({make.when(make.likely(make.binary(table, "==", make.name(*known[0].table))),
                                      return_call(make, sender, callee)),
                            make.stmt(Return{{make.forward(sender, otherwise, {})}})});
}

}  // namespace

std::int64_t code_of(const Interface& interface, const Method& method) {
  if (!method.is_notification) return &method - interface.methods.data() + 1;
  return 1 << std::count_if(interface.methods.data(), &method,
                            [](const Method& m) { return m.is_notification; });
}

const Message& message_of(Builder& make, const Method& method) {
  Message& message = make.program.messages[&method];
  if (message.type) return message;
  Record& record = make.unit.records.emplace_back(Record{.c_tag = make.unique("message"), .alignment = 4});
  const auto add = [&](const Type* type) {
    record.fields.push_back({.type = make.types.promoted(type)});
    return record.fields.size() - 1;
  };
  const Type* word = make.types.unsigned_int;
  for (int i = 0; i < layout::call_words; ++i) add(word);
  const Type* result = method.type->base();
  if (result->is(Kind::results)) {
    for (const Field& field : result->record()->fields) message.results.push_back(add(field.type));
  } else if (!result->is(Kind::none)) {
    message.results.push_back(add(result));
  }
  if (result->is_checked_pointer()) {
    message.result_extent = add(word);
    add(word);
  }
  message.first_argument = record.fields.size();
  const Signature& signature = *method.type->signature();
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const Type* type = signature.parameters[i].type;
    Message::Argument& argument = message.arguments.emplace_back();
    argument.value = add(is_by_reference(*type) || type->is(Kind::pointer) ? word : type);
    if (signature.has_hidden_bound(i) || type->is_checked_pointer() || type->refers_to_checked_pointer())
      argument.extent = add(word);
    if (type->is_checked_pointer()) add(word);
  }
  record.lay_out();
  make.unit.complete_records.push_back(&record);
  message.type = make.types.add({RecordType{&record}});
  message.words = record.size / 4 - layout::call_words;
  const Field& end = record.fields[message.first_argument - 1];
  message.result_words = (end.offset + end.type->size() + 3) / 4 - layout::call_words;
  return message;
}

const Type* direct_call_type(Builder& make, const Method& method) {
  const Message& message = message_of(make, method);
  const std::vector<Field>& fields = message.type->record()->fields;
  Signature signature{{{nullptr, make.types.unsigned_int}}};
  for (const Field& field : std::span(fields).subspan(message.first_argument))
    signature.parameters.push_back({nullptr, field.type});
  const std::size_t results = message.first_argument - layout::call_words;
  return make.function_type(results == 0   ? make.types.none
                            : results == 1 ? fields[message.results[0]].type
                                           : message.type,
                            std::move(signature));
}

std::string direct_call_group(const Interface& interface, const Method& method) {
  return fmt::format("{}.{}", interface.name, method.name->text);
}

const Stmt* send_call(Builder& make, const Interface& interface, const Method& method, const Expr* connection,
                      const Expr* call) {
  const Message& message = message_of(make, method);
  return make.sequence(
      {make.assign(make.member(call, layout::call_method), make.number(code_of(interface, method))),
       make.evaluate(make.runtime("__xc_call", {connection, make.unary("&", call), make.number(message.words),
                                                make.number(message.result_words)}))});
}

void define_sender(Builder& make, Function& sender) {
  const Method& method = sender.interface->methods[sender.method];
  make.at = method.name;
  make.name_parameters(sender);
  const Expr* connection = make.name(*sender.parameters[0]);

  const Message& message = message_of(make, method);
  const Expr* call = make.name(make.temporary("call", message.type));
  const Expr* table = make.word_at(connection, layout::connection_direct);
  Statements items{call_directly(make, sender, table), make.declare(*call->variable())};
  std::size_t field = message.first_argument;
  for (const Expr* value : argument_values(make, sender))
    items.push_back(make.assign(make.member(call, field++), value));
  items.insert(items.end(), {send_call(make, *sender.interface, method, connection, call),
                             return_results(make, message, call)});
  sender.body = make.block(std::move(items));
  guess_server(make, sender, table);
}

Statements accept_call(Builder& make, const Select::Case& option, const Expr* connection, const Expr* address,
                       const Expr* reply) {
  const Expr* typed = make.cast(make.types.pointer_to(message_of(make, *option.method()).type), address);
  const Stmt* token =
      make.assembly("setd res[%0], %1\noutct res[%0], 1", {},
                    {reading(reply), reading(make.word_at(address, layout::call_caller))}, {"memory"});
  const Stmt* answer =
      make.when(make.likely(reply), token, make.evaluate(make.runtime("__xc_answer", {address})));
  return open_call(make, option, connection, typed, answer, true);
}

Statements open_call(Builder& make, const Select::Case& option, const Expr* connection, const Expr* address,
                     const Stmt* answer, bool may_be_remote) {
  const Method& method = *option.method();
  const Message& message = message_of(make, method);
  const Expr* call = make.unary("*", address);
  Statements items;
  if (method.clears_notification) items.push_back(make.evaluate(make.runtime("__xc_clear", {connection})));

  // It is 0 if the client is on this tile. It comes first, since a parameter may hide the connection's name.
  const Expr* remote_call = nullptr;
  if (may_be_remote &&
      std::ranges::any_of(option.parameters, [](const Variable* p) { return p && p->is_remote; })) {
    remote_call = make.name(make.temporary("remote"));
    const Expr* mask = make.word_at(connection, layout::connection_is_remote);
    items.push_back(make.declare(*remote_call->variable(), make.binary(make.word(address), "&", mask)));
  }
  for (std::size_t i = 0; i < option.parameters.size(); ++i) {
    const Variable* parameter = option.parameters[i];
    if (!parameter) continue;
    const Expr* value = argument_of(make, method, i, *parameter->type, call);
    if (remote_call && parameter->is_remote)
      value = make.builtin("__remote", value->type, {value, remote_call});
    items.push_back(make.declare(*parameter, value));
  }

  // The case may hide the name of a result before it leaves, so the answer reads it through a reference.
  Statements leaving;
  for (std::size_t i = 0; i < option.results.size(); ++i) {
    const Variable* result = option.results[i];
    if (!result) continue;
    make.unit.variables[result->id].is_address_taken = true;
    const Expr* value = make.name(make.temporary("result", make.types.add({Reference{result->type}})));
    items.insert(items.end(), {make.declare(*result), make.declare(*value->variable(), make.name(*result))});
    leaving.push_back(make.assign(make.member(call, message.results[i]), value));
    if (std::size_t field = message.result_extent) {
      for (const char* part : {"__extent_start", "__extent_size"}) {
        leaving.push_back(
            make.assign(make.member(call, field++), make.builtin(part, make.types.unsigned_int, {value})));
      }
    }
  }
  leaving.push_back(answer);
  items.push_back(make.stmt(Cleanup{make.sequence(std::move(leaving))}));
  return items;
}

}  // namespace toolchain::xc
