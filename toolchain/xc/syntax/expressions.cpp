// Expressions. XC adds `null`, `isnull` and the reinterpreting cast to C's.
#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;

bool is_assignment(const Token& op) {
  return op.kind == Token::Kind::punctuator && op.text.ends_with('=') && precedence(op.text) == 0;
}

// The distance from a null pointer of the member that `offsetof` names.
std::int64_t offset_of(const Expr& e) {
  if (const auto* member = e.as<Member>()) {
    return offset_of(*member->object) + member->object->type->record()->fields[member->field].offset;
  }
  if (const auto* subscript = e.as<Subscript>()) {
    const auto index = integer_value(*subscript->index);
    if (!index || *index < 0 || *index > max_object_size)
      fault(*e.at, "an index in 'offsetof' must be a constant");
    return (offset_of(*subscript->array) + *index * e.type->size()) & UINT32_MAX;
  }
  return 0;
}

// While a movable pointer that starts at a variable is in scope, it is the only way to that variable.
void refuse_if_owned(const Parser& p, const Token& at, const Variable& variable) {
  const Symbol* symbol = variable.owner ? p.find(variable.owner->name->text) : nullptr;
  const auto* visible = symbol ? std::get_if<Variable*>(symbol) : nullptr;
  if (!visible || *visible != variable.owner) return;
  if (const Token* before = &at - 1; before->is("sizeof") || (before->is("(") && before[-1].is("sizeof")))
    return;
  throw Fault{at.place(),
              fmt::format("'{}' belongs to the movable pointer '{}', and can only be used through that",
                          at.text, variable.owner->name->text),
              {{variable.owner->name->place(), "the pointer is given it here"}}};
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static const Expr* binary(Parser& p, int least_precedence);
static const Expr* unary(Parser& p);
static const Expr* call(Parser& p, const Expr* callee);
static const Expr* parenthesized(Parser& p);
static const Expr* name(Parser& p);
static const Expr* builtin(Parser& p);

// expression = assignment ("," assignment)*
// A type after the comma belongs to a reinterpretation.
const Expr* expression(Parser& p) {
  const Expr* left = assignment(p);
  while (p.peek().is(",") && !starts_type(p, 1)) {
    const Token& op = p.next();
    left = p.check.binary(op, left, assignment(p));
  }
  return left;
}

// assignment = conditional (assignment-operator assignment)?
const Expr* assignment(Parser& p) {
  const Expr* target = conditional(p);
  if (!is_assignment(p.peek())) return target;
  const Nested nested(p);
  const Token& op = p.next();
  return p.check.assignment(op, target, assignment(p));
}

// conditional = binary ("?" expression ":" conditional)?
const Expr* conditional(Parser& p) {
  const Expr* test = binary(p, 1);
  if (!p.peek().is("?")) return test;
  const Nested nested(p);
  const Token& op = p.next();
  const Expr* then = expression(p);
  p.expect(":");
  return p.check.conditional(op, test, then, conditional(p));
}

// binary = cast (binary-operator cast)*
static const Expr* binary(Parser& p, int least_precedence) {
  const Expr* left = cast(p);
  while (precedence(p.peek().text) >= least_precedence) {
    const Token& op = p.next();
    left = p.check.binary(op, left, binary(p, precedence(op.text) + 1));
  }
  return left;
}

// cast = "(" type-name ")" (cast | "{" parts "}") | unary
const Expr* cast(Parser& p) {
  const Nested nested(p);
  if (!p.peek().is("(") || !starts_type(p, 1)) return unary(p);
  const Token& open = p.next();
  const Type* type = type_name(p);
  p.expect(")");
  if (!p.peek().is("{")) return p.check.cast(open, type, cast(p));
  if (type->holds_resources() || !(type->is_scalar() || type->is_aggregate())) {
    fault(open, "a compound literal cannot have type '{}'", describe(*type));
  }
  CompoundLiteral literal{initializer(p, type)};
  return postfix(p, p.check.make(open, type, std::move(literal), true));
}

// unary = unary-operator cast | ("sizeof" | "_Alignof") ("(" type-name ")" | cast) | postfix
static const Expr* unary(Parser& p) {
  const Token& op = p.peek();
  for (std::string_view text : {"+", "-", "!", "~", "*", "&", "++", "--"}) {
    if (p.accept(text)) return p.check.unary(op, cast(p));
  }
  if (!p.accept("sizeof") && !p.accept("_Alignof")) return postfix(p, primary(p));
  if (p.peek().is("(") && starts_type(p, 1) && !p.peek(p.peek().span + 1).is("{")) {
    p.next();
    const Type* type = type_name(p);
    p.expect(")");
    return p.check.size_of(op, type, nullptr);
  }
  const Expr* operand = cast(p);
  return p.check.size_of(op, operand->type, operand);
}

// postfix = primary ("[" expression "]" | arguments | ("." | "->") name | "." interface-call | "++" | "--")*
const Expr* postfix(Parser& p, const Expr* operand) {
  for (;;) {
    const Token& op = p.peek();
    if (p.accept("[")) {
      operand = p.check.subscript(op, operand, expression(p));
      p.expect("]");
    } else if (op.is("(")) {
      operand = call(p, operand);
    } else if (operand->type->interface() && p.accept(".")) {
      operand = interface_call(p, operand);
    } else if (p.accept(".") || p.accept("->")) {
      operand = p.check.member(op, operand, p.identifier());
    } else if (p.accept("++") || p.accept("--")) {
      operand = p.check.unary(op, operand, true);
    } else {
      return operand;
    }
  }
}

// call = postfix arguments
static const Expr* call(Parser& p, const Expr* callee) {
  Call form{callee, arguments(p)};
  form.stack_pragma = p.body.stack_pragma;
  form.stack_words = p.body.stack_words;
  if (form.function() && !choose_version(p, form))
    return p.check.make(*callee->at, callee->type->base(), std::move(form));
  const Function* function = form.function();
  if (!function && form.stack_pragma) fault(*callee->at, "'#pragma stackcalls' covers only direct calls");
  if (function && function->kind == Function::Kind::transaction) {
    for (const Expr* argument : form.arguments) {
      if (!argument->type->is_channel()) continue;
      form.transaction = transaction_on(p, *argument);
      break;
    }
    if (!form.transaction) {
      fault(*callee->at,
            "a transaction function is called with 'master' or 'slave', or in a case of a select");
    }
  }
  return p.check.call(*(&p.peek() - 1), std::move(form));
}

// arguments = "(" (assignment ("," assignment)*)? ")"
Expressions arguments(Parser& p) {
  Expressions all;
  p.expect("(");
  for (bool more = !p.peek().is(")"); more; more = p.accept(",")) all.push_back(assignment(p));
  p.expect(")");
  return all;
}

// primary = number | character | string+ | name | "null" | "isnull" "(" expression ")" | parenthesized
//         | "move" "(" assignment ")" | "reconfigure_port" "(" assignment "," type-name ")"
const Expr* primary(Parser& p) {
  const Token& at = p.peek();
  if (at.kind == Token::Kind::number) return p.check.number(p.next());
  if (at.kind == Token::Kind::character) return p.check.character(p.next());
  const bool names_function = at.is("__func__") || at.is("__FUNCTION__") || at.is("__PRETTY_FUNCTION__");
  if (at.kind == Token::Kind::string || (names_function && p.body.function)) {
    String text{names_function ? std::string(p.body.function->name->text) : strings(p)};
    if (names_function) p.next();
    const Type* type = p.types.array_of(p.types.character, static_cast<std::int64_t>(text.bytes.size()) + 1);
    return p.check.make(at, type, std::move(text), true);
  }
  if (at.is("(")) return parenthesized(p);
  if (p.accept("null")) return p.check.make(at, p.types.add({NullType{}}), Null{});
  if (p.accept("isnull")) {
    p.expect("(");
    const Expr* operand = expression(p);
    p.expect(")");
    return p.check.is_null(at, operand);
  }
  if ((p.is_word("move") || p.is_word("reconfigure_port")) && p.peek(1).is("(")) {
    p.position += 2;
    const Expr* pointer = assignment(p);
    if (!at.is("move")) p.expect(",");
    const Expr* result =
        at.is("move") ? p.check.move(at, pointer) : p.check.reconfiguration(at, pointer, type_name(p));
    p.expect(")");
    return result;
  }
  const bool is_c_name = (p.is_in_c || at.file->is_system) && p.find(at.text);
  if (!at.is_identifier() && !is_c_name) fault(at, "expected an expression");
  return name(p);
}

// parenthesized = "(" expression ("," type-name)? ")" | "(" block ")"
static const Expr* parenthesized(Parser& p) {
  const Token& open = p.expect("(");
  const Expr* result = nullptr;
  if (p.peek().is("{") && p.body.function) {
    const Stmt* body = block(p);
    const std::vector<const Stmt*>& items = body->as<Block>()->items;
    const auto* last = items.empty() ? nullptr : items.back()->as<Evaluation>();
    for (const Stmt* item : items) {
      if (item->as<Declaration>() && allocates(*item->as<Declaration>()->variable)) {
        fault(*item->at, "a timer or channel cannot be declared inside an expression");
      }
    }
    if (last && last->expression->type->holds_resources()) fault(open, "a block cannot yield a resource");
    result = p.check.make(open, last ? p.types.decayed(last->expression->type) : p.types.none,
                          StatementExpression{body});
  } else if (const Expr* inner = expression(p); p.accept(",")) {
    result = p.check.reinterpretation(open, inner, type_name(p));
  } else {
    result = p.check.make(*inner->at, inner->type, Group{inner}, inner->is_lvalue);
  }
  p.expect(")");
  return result;
}

// name = variable | function | enumerator | builtin
static const Expr* name(Parser& p) {
  const Token& at = p.peek();
  const Symbol* symbol = calls_clock(p) ? &p.externals.at(at.text) : p.find(at.text);
  if (!symbol && at.text.starts_with("__builtin_")) return builtin(p);
  if (!symbol && p.peek(1).is_identifier()) unknown_type(p);
  p.next();
  if (!symbol) {
    if (at.text.starts_with("PORT_"))
      fault(at, "use of undeclared identifier '{}'; <platform.h> has the ports of the board, {}", at.text,
            target_hint);
    fault(at, "{} '{}'", p.peek().is("(") ? "call to undeclared function" : "use of undeclared identifier",
          at.text);
  }
  if (const auto* variable = std::get_if<Variable*>(symbol)) {
    refuse_if_owned(p, at, **variable);
    return p.check.name(at, **variable);
  }
  if (const auto* number = std::get_if<Number>(symbol)) {
    return p.check.make(at, p.types.integer(4, number->value > INT32_MAX), *number);
  }
  if (std::holds_alternative<const Type*>(*symbol))
    fault(at, "expected an expression, but '{}' is a type", at.text);
  Function* function = std::get<Function*>(*symbol);
  if (!p.peek().is("(") && (function->kind != Function::Kind::plain ||
                            !function->attributes.instruction.empty() || !has_general_form(p, *function))) {
    fault(at, "'{}' can only be called", at.text);
  }
  function->is_used |= !p.peek().is("(");  // a call may go to a version instead
  return p.check.make(at, function->type, FunctionName{function});
}

// builtin = "__builtin_va_arg" "(" assignment "," type-name ")"
//         | "__builtin_offsetof" "(" type-name "," member ")"
//         | "__builtin_types_compatible_p" "(" type-name "," type-name ")" | name arguments
static const Expr* builtin(Parser& p) {
  const Token& at = p.next();
  const Expr* result = nullptr;
  if (at.is("__builtin_va_arg")) {
    p.expect("(");
    const Expr* list = assignment(p);
    p.check.take_address(*list);
    p.expect(",");
    const Type* type = type_name(p);
    if (!type->is_scalar() && !type->is(Kind::record))
      fault(at, "an argument cannot be '{}'", describe(*type));
    result = p.check.make(at, type, Builtin{{list}});
  } else if (at.is("__builtin_offsetof")) {
    p.expect("(");
    const Expr* object = p.check.make(at, type_name(p), Null{}, true);
    const Token& comma = p.expect(",");
    object = postfix(p, p.check.member(comma, object, p.identifier()));
    result = p.check.make(at, p.types.unsigned_int, Number{offset_of(*object)});
  } else if (at.is("__builtin_types_compatible_p")) {
    p.expect("(");
    const Type* first = type_name(p);
    p.expect(",");
    result = p.check.make(at, p.types.signed_int, Number{compatible(*first, *type_name(p))});
  } else {
    return p.check.builtin(at, arguments(p));
  }
  p.expect(")");
  return result;
}

// strings = string+
std::string strings(Parser& p) {
  if (p.peek().kind != Token::Kind::string) fault(p.peek(), "expected a string");
  std::string bytes;
  while (p.peek().kind == Token::Kind::string) bytes += literal_bytes(p.next());
  return bytes;
}

}  // namespace toolchain::xc::grammar
