// What may be assigned, passed or returned as what.
#include <map>

#include "toolchain/xc/sema/checker.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;
using Direction = Port::Direction;

[[noreturn]] void mismatch(const Token& at, const Type& from, const Type& to, std::string_view doing) {
  fault(at, "incompatible types: {} '{}' where '{}' is needed", doing, describe(from), describe(to));
}

// A channel is passed as one of its ends. A port may lose a direction on the way, but never gain one.
bool resource_fits(const Type& from, const Type& to) {
  if (from.is_channel()) return to.is(Kind::chanend) && from.is_streaming() == to.is_streaming();
  if (from.kind() != to.kind()) return false;
  if (to.interface())
    return from.interface() == to.interface() && (from.is_connection() || compatible(from, to));
  if (!to.is(Kind::port)) return true;
  const Port& given = *from.as<Port>();
  const Port& wanted = *to.as<Port>();
  if (wanted.direction == Direction::any) return given.is_buffered || !wanted.is_buffered;
  return (given.direction == wanted.direction || given.direction == Direction::both) &&
         given.is_buffered == wanted.is_buffered &&
         (!wanted.transfer_width || given.transfer_width == wanted.transfer_width);
}

// Whether memory of one type may be seen as the other. The sign of an integer makes no difference to that.
bool same_shape(const Type& from, const Type& to) {
  if (from.is_array() && to.is_array())
    return from.length() == to.length() && same_shape(*from.base(), *to.base());
  if (from.is_resource()) return resource_fits(from, to);
  return from.is_integer() && to.is_integer() ? from.bytes() == to.bytes() : compatible(from, to);
}

}  // namespace

void Checker::convert(const Expr& value, const Type& to, std::string_view doing) {
  if (value.type->holds(Kind::chan) && !to.is_resource()) mismatch(*value.at, *value.type, to, doing);
  ownership(value, to, doing);
  if (to.is_integer() && value.bare().as<Null>()) return;
  const bool may_be_null = to.is(Kind::pointer) || to.is_unsafe_resource;
  convert(*value.at, *types_.decayed(value.type), may_be_null && is_null_pointer(value), to, doing);
}

void Checker::convert(const Token& at, const Type& from, bool is_zero, const Type& to,
                      std::string_view doing) {
  if (is_zero || (from.is_number() && to.is_number())) return;
  if (from.is(Kind::pointer) && to.c_name() == "_Bool") return;
  if (from.is(Kind::pointer) && to.is(Kind::pointer)) {
    if (!from.base()->is(Kind::none) && !to.base()->is(Kind::none) && !same_shape(*from.base(), *to.base())) {
      diagnostics_.warning(at.place(), fmt::format("incompatible pointer types: {} '{}' where '{}' is needed",
                                                   doing, describe(from), describe(to)));
    }
    return;
  }
  if (from.is_resource() && resource_fits(from, to)) return;
  if (!from.record() || !from.is_complete() || !compatible(from, to)) mismatch(at, from, to, doing);
  if (from.holds_resources()) fault(at, "'{}' holds resources, and cannot be copied", describe(from));
}

// A reference or an array parameter becomes another name for the value.
void Checker::bind(const Expr& value, const Type& reference, std::string_view doing) {
  const Type& from = *value.type;
  const Type& to = *reference.base();
  if (from.is(Kind::null)) {
    if (!reference.is_nullable)
      fault(*value.at, "'{}' is not nullable, and cannot be null", describe(reference));
    return;
  }
  if (reference.is_array()) {
    if (from.is(Kind::pointer) && from.base()->is(Kind::none)) return;
    if ((!from.is_array() && !from.is(Kind::pointer)) || !same_shape(*from.base(), to)) {
      mismatch(*value.at, from, reference, doing);
    }
    if (from.length() >= 0 && from.length() < reference.length()) {
      fault(*value.at, "an array of {} elements is too short for '{}'", from.length(), describe(reference));
    }
  } else if (to.is_const && (!value.is_lvalue || !same_shape(from, to))) {
    return convert(value, to, doing);
  } else {
    if (!value.is_lvalue) fault(*value.at, "a reference to '{}' needs a variable, not a value", describe(to));
    if (!same_shape(from, to) || from.is_movable() != to.is_movable())
      mismatch(*value.at, from, reference, doing);
    take_address(value);
  }
  if (from.element().is_const && !to.element().is_const && !from.is(Kind::pointer)) {
    const std::string text =
        fmt::format("{} '{}' as '{}' discards 'const'", doing, describe(from), describe(reference));
    // XMOS's own libraries give constant arrays to functions that only read them, and do not say so.
    if (!reference.is_array()) fault(*value.at, "{}", text);
    diagnostics_.warning(value.at->place(), text);
  }
}

void Checker::pass(const Expr& argument, const Type& parameter) {
  if (parameter.is_array() || parameter.is(Kind::reference)) return bind(argument, parameter, "passing");
  if (parameter.is_resource() && argument.type->is(Kind::null)) {
    if (!parameter.is_nullable && !parameter.is_unsafe_resource)
      fault(*argument.at, "'{}' is not nullable, and cannot be null", describe(parameter));
    return;
  }
  // The constants that name clock blocks may stand for them.
  if (parameter.is(Kind::clock) && argument.type->is_integer()) return initial_resource(argument, parameter);
  convert(argument, parameter, "passing");
}

const Expr* Checker::call(const Token& at, Call call) {
  const Type* pointer = types_.decayed(call.callee->type);
  if (!pointer->is(Kind::pointer) || !pointer->base()->is(Kind::function)) {
    fault(at, "called object type '{}' is not a function", describe(*call.callee->type));
  }
  const Type& result = *pointer->base()->base();
  const Signature& signature = *pointer->base()->signature();
  const std::size_t wanted = signature.parameters.size();
  const std::size_t given = call.arguments.size();
  if (given < wanted || (given > wanted && !signature.is_variadic)) {
    // The end in `i.f(x)` is not among the arguments that were written.
    const bool has_end = call.function() && call.function()->name->text.find('.') != std::string_view::npos;
    Fault error{(given > wanted ? *call.arguments[wanted]->at : at).place(),
                fmt::format("too {} arguments to function call, expected {}, have {}",
                            given < wanted ? "few" : "many", wanted - has_end, given - has_end)};
    if (const Function* f = call.function()) {
      error.notes.push_back({f->name->place(), fmt::format("'{}' declared here", f->name->text)});
    }
    throw error;
  }
  if (!result.is_complete() && !result.is(Kind::none))
    fault(at, "the result type '{}' is incomplete", describe(result));
  for (std::size_t i = 0; i < given; ++i) {
    if (i < wanted && signature.parameters[i].type->is_nullable && call.arguments[i]->bare().as<Null>())
      call.arguments[i] = make(*call.arguments[i]->at, types_.add({NullType{}}), Null{});
    const Expr& argument = *call.arguments[i];
    if (i < wanted) {
      pass(argument, *signature.parameters[i].type);
      if (signature.parameters[i].is_static && !is_fixed_by_callers(argument)) {
        need_value(argument);
        fault(*argument.at, "this parameter is 'static const', so its argument must be a constant");
      }
    } else if (!types_.decayed(argument.type)->is_complete() || argument.type->is(Kind::results)) {
      fault(*argument.at, "cannot pass '{}' to a variadic function", describe(*argument.type));
    } else if (argument.bare().as<Null>() && argument.type->is(Kind::pointer)) {
      call.arguments[i] = make(*argument.at, argument.type, Cast{&argument});  // or it would not suit "%p"
    }
  }
  restricted_arguments(call);
  call.checks_arrays = checks_arrays;
  const Token& name = *call.callee->at;
  return make(name, &result, std::move(call));
}

const Expr* Checker::builtin(const Token& name, Expressions arguments) {
  struct Shape {
    const Type* result;
    std::size_t arguments;
  };
  const Type* word = types_.signed_int;
  if (name.is("__builtin_transfer_width") && arguments.size() == 1) {
    const Type& port = *arguments[0]->type;
    if (!port.is_buffered() || !port.transfer_width()) {
      fault(*arguments[0]->at, "a partial input needs a type such as 'buffered port:32', not '{}'",
            describe(port));
    }
    return make(name, word, Number{port.transfer_width()});
  }
  const std::map<std::string_view, Shape> known = {{"va_start", {types_.none, 2}},
                                                   {"va_end", {types_.none, 1}},
                                                   {"va_copy", {types_.none, 2}},
                                                   {"unreachable", {types_.none, 0}},
                                                   {"trap", {types_.none, 0}},
                                                   {"expect", {word, 2}},
                                                   {"constant_p", {word, 1}},
                                                   {"clz", {word, 1}},
                                                   {"ctz", {word, 1}},
                                                   {"popcount", {word, 1}},
                                                   {"huge_val", {types_.real, 0}},
                                                   {"huge_valf", {types_.single, 0}},
                                                   {"inf", {types_.real, 0}},
                                                   {"inff", {types_.single, 0}},
                                                   {"nan", {types_.real, 1}},
                                                   {"nanf", {types_.single, 1}},
                                                   {"isnan", {word, 1}},
                                                   {"isinf", {word, 1}},
                                                   {"isinf_sign", {word, 1}},
                                                   {"isfinite", {word, 1}},
                                                   {"isnormal", {word, 1}},
                                                   {"signbit", {word, 1}},
                                                   {"signbitf", {word, 1}},
                                                   {"signbitl", {word, 1}},
                                                   {"fpclassify", {word, 6}},
                                                   {"isgreater", {word, 2}},
                                                   {"isgreaterequal", {word, 2}},
                                                   {"isless", {word, 2}},
                                                   {"islessequal", {word, 2}},
                                                   {"islessgreater", {word, 2}},
                                                   {"isunordered", {word, 2}},
                                                   {"bswap32", {types_.unsigned_int, 1}},
                                                   {"bitrev", {types_.unsigned_int, 1}},
                                                   {"getid", {word, 0}},
                                                   {"getps", {types_.unsigned_int, 1}},
                                                   {"setps", {types_.none, 2}}};
  const auto found = known.find(name.text.substr(std::string_view("__builtin_").size()));
  if (found == known.end()) fault(name, "use of unknown builtin '{}'", name.text);
  if (arguments.size() != found->second.arguments) {
    fault(name, "'{}' takes {} arguments, not {}", name.text, found->second.arguments, arguments.size());
  }
  if (found->first.starts_with("va_")) take_address(*arguments[0]);
  return make(name, found->second.result, Builtin{std::move(arguments)});
}

void Checker::unpacking(const Unpacking& unpacking) {
  const Expr& call = *unpacking.call;
  if (!call.type->is(Kind::results))
    fault(*call.at, "expected a call of a function that has several results");
  const std::vector<Field>& results = call.type->record()->fields;
  if (results.size() != unpacking.targets.size()) {
    fault(*call.at, "the function has {} results, but {} are assigned", results.size(),
          unpacking.targets.size());
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const Expr* target = unpacking.targets[i]) {
      modify(*target);
      if (target->type->is_movable() && !results[i].type->is_movable())
        fault(*target->at, "assigning '{}' where a movable pointer is needed", describe(*results[i].type));
      convert(*target->at, *results[i].type, false, *target->type, "assigning");
    }
  }
}

}  // namespace toolchain::xc
