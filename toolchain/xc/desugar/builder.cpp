#include "toolchain/xc/desugar/builder.hpp"

#include <ranges>
#include <utility>

#include "isa/format/xc_names.hpp"

namespace toolchain::xc {

const Token* Builder::token(std::string text) { return unit.make_token(*at, std::move(text)); }

std::string Builder::unique(std::string_view stem) {
  return fmt::format("__{}{}", stem, ++program.last_name);
}

Variable& Builder::variable(std::string name, const Type* type, Variable::Storage storage) {
  const int id = static_cast<int>(unit.variables.size());
  return unit.variables.emplace_back(Variable{token(std::move(name)), type, storage, id});
}

Variable& Builder::temporary(std::string_view stem, const Type* type) {
  return variable(unique(stem), type ? type : types.unsigned_int);
}

Variable& Builder::external(std::string name) {
  Variable& made =
      variable(std::move(name), types.qualified(types.unsigned_int, true, false), Variable::Storage::global);
  program.globals.push_back({&made});
  return made;
}

const Type* Builder::function_type(const Type* result, Signature signature) {
  return types.add({FunctionType{result, &unit.signatures.emplace_back(std::move(signature))}});
}

Function& Builder::function(std::string name, const Type* type) {
  Function& made = unit.functions.emplace_back(Function{.name = token(std::move(name)), .type = type});
  made.is_only_inline = false;
  program.functions.push_back(&made);
  return made;
}

Function& Builder::variant(const Function& origin, std::string_view ending,
                           const std::vector<Variable*>& more, const Type* result) {
  Signature signature = *origin.type->signature();
  for (const Variable* each : more) signature.parameters.push_back({each->name, each->type});
  Function& made = function(fmt::format("{}__{}", origin.c_name(), ending),
                            function_type(result ? result : origin.type->base(), std::move(signature)));
  made.parameters = origin.parameters;
  made.parameters.insert(made.parameters.end(), more.begin(), more.end());
  made.is_static = origin.is_local();
  made.origin = origin.origin ? origin.origin : &origin;
  return made;
}

void Builder::name_parameters(Function& function) {
  const Signature& signature = *function.type->signature();
  function.parameters.clear();
  for (const Parameter& each : signature.parameters) {
    Variable& made = variable(each.name ? std::string(each.name->text) : unique("argument"), each.type,
                              Variable::Storage::parameter);
    made.has_hidden_bound = signature.has_hidden_bound(function.parameters.size());
    function.parameters.push_back(&made);
  }
  for (Variable* array : function.parameters) {
    for (const Variable* length : function.parameters) {
      if (length->name->is(array->type->bound_name())) array->bound = length;
    }
  }
}

void Builder::keep(Function& function) { function.is_kept = true; }

const Expr* Builder::expr(const Type* type, Expr::Form form, bool is_lvalue) {
  return &unit.expressions.emplace_back(Expr{at, type, std::move(form), is_lvalue});
}

const Expr* Builder::number(std::int64_t value, const Type* type) {
  return expr(type ? type : types.signed_int, Number{value});
}

const Expr* Builder::name(const Variable& variable) {
  const Type* type = variable.is_reference() ? variable.type->base() : variable.type;
  return expr(type, Name{&unit.variables[variable.id]}, true);
}

const Expr* Builder::cast(const Type* type, const Expr* operand) { return expr(type, Cast{operand}); }

const Expr* Builder::unary(std::string_view op, const Expr* operand, bool is_postfix) {
  const Type* type = op == "&"   ? types.pointer_to(operand->type)
                     : op == "*" ? operand->type->base()
                                 : operand->type;
  return expr(op == "!" ? types.signed_int : type, Unary{op, operand, is_postfix}, op == "*");
}

// The type is only as exact as later passes need: clang works out the conversions.
const Expr* Builder::binary(const Expr* left, std::string_view op, const Expr* right) {
  if (op == "=") return expr(left->type, Assignment{op, left, right});
  return expr(op == "," ? types.decayed(right->type) : types.unsigned_int, Binary{op, left, right});
}

const Expr* Builder::both(const Expr* first, const Expr* second) {
  if (first && second) return binary(first, "&&", second);
  return first ? first : second;
}

const Expr* Builder::after(const Expr* first, const Expr* value) {
  return first ? binary(first, ",", value) : value;
}

const Expr* Builder::element(const Expr* array, const Expr* index) {
  const Type* type = array->type->base();
  return expr(type ? type : types.unsigned_int, Subscript{array, index, false}, true);
}

const Expr* Builder::member(const Expr* object, std::size_t field) {
  return expr(object->type->record()->fields[field].type, Member{object, field}, true);
}

const Expr* Builder::call(Function& function, Expressions arguments) {
  return expr(function.type->base(),
              Call{expr(function.type, FunctionName{&function}), std::move(arguments)});
}

const Expr* Builder::redirect(const Call& original, Function& to, const Expressions& more) {
  Call form = original;
  form.callee = expr(to.type, FunctionName{&to});
  form.arguments.insert(form.arguments.end(), more.begin(), more.end());
  return expr(to.type->base(), std::move(form));
}

const Expr* Builder::forward(const Function& from, Function& to, const Expressions& more) {
  Call form{.checks_arrays = false};
  for (const Variable* parameter : from.parameters) form.arguments.push_back(name(*parameter));
  return redirect(form, to, more);
}

const Expr* Builder::runtime(const std::string& symbol, Expressions arguments, const Type* result) {
  Function*& callee = program.runtime[symbol];
  if (!callee) {
    callee = &function(
        symbol, function_type(result ? result : types.none,
                              {std::vector(arguments.size(), Parameter{nullptr, types.unsigned_int})}));
  }
  for (const Expr*& argument : arguments) {
    if (!argument->type->is_resource()) argument = word(argument);
  }
  return call(*callee, std::move(arguments));
}

const Expr* Builder::builtin(std::string name, const Type* type, Expressions arguments) {
  return &unit.expressions.emplace_back(Expr{token(std::move(name)), type, Builtin{std::move(arguments)}});
}

const Expr* Builder::likely(const Expr* condition) {
  if (!program.options.optimize) return condition;
  return builtin("__builtin_expect", types.signed_int, {unary("!", unary("!", condition)), number(1)});
}

const Expr* Builder::word_at(const Expr* address, int index) {
  return element(cast(types.pointer_to(types.unsigned_int), address), number(index));
}

const Expr* Builder::slice(const Type* element, const Expr* first, const Expr* length) {
  return expr(types.array_of(element, -1), Slice{cast(types.pointer_to(element), first), length}, true);
}

const Type* Builder::reference_to(const Type* type) {
  return types.add({.form = Pointer{type}, .alias = isa::xc_reference_type});
}

const Expr* Builder::literal(const Type* type, const Expressions& values) {
  Initializer all;
  if (type->is_scalar()) all.value = values[0];
  for (std::size_t i = 0; !all.value && i < values.size(); ++i)
    all.parts.push_back({values[i], static_cast<std::int64_t>(i)});
  return expr(type, CompoundLiteral{std::move(all)}, true);
}

const Expr* Builder::block_value(Statements items, const Expr* value) {
  if (value) items.push_back(evaluate(value));
  return expr(value ? value->type : types.none, StatementExpression{block(std::move(items))});
}

const Stmt* Builder::stmt(Stmt::Form form) {
  return &unit.statements.emplace_back(Stmt{at, std::move(form)});
}

const Stmt* Builder::block(Statements items) {
  std::erase(items, nullptr);
  return stmt(Block{std::move(items)});
}

const Stmt* Builder::sequence(Statements items) {
  std::erase(items, nullptr);
  return stmt(Block{std::move(items), false});
}

const Stmt* Builder::declare(const Variable& variable, const Expr* value) {
  return stmt(Declaration{&variable, value ? std::optional(Initializer{value}) : std::nullopt});
}

const Stmt* Builder::assign(const Expr* target, const Expr* value) {
  return evaluate(binary(target, "=", value));
}

const Stmt* Builder::when(const Expr* condition, const Stmt* then, const Stmt* otherwise) {
  if (!condition) return then;
  If form{{{condition, then}}};
  if (otherwise) form.arms.push_back({nullptr, otherwise});
  return stmt(std::move(form));
}

const Stmt* Builder::label(const Token* name) { return &unit.statements.emplace_back(Stmt{name, Label{}}); }

const Stmt* Builder::jump(std::string word, const Token* label) {
  return &unit.statements.emplace_back(Stmt{token(std::move(word)), Jump{label, Jump::leaves_nothing}});
}

const Stmt* Builder::breakable(Statements items) {
  items.insert(items.begin(), label(token("default")));
  return stmt(Switch{number(0), block(std::move(items))});
}

// The indices are declared in the block around the result.
const Stmt* Builder::for_each_index(const std::vector<Replicator>& replicators, const Stmt* body) {
  Statements items;
  for (const Replicator& r : replicators) items.push_back(declare(*r.index));
  for (const auto& r : std::views::reverse(replicators))
    body = sequence({assign(name(*r.index), r.first), stmt(Loop{r.condition, evaluate(r.step), body})});
  items.push_back(body);
  return sequence(std::move(items));
}

const Stmt* Builder::unreachable() { return evaluate(builtin("__builtin_unreachable", types.none, {})); }

const Stmt* Builder::assembly(std::string code, Operands outputs, Operands inputs,
                              std::vector<std::string> clobbers) {
  if (code.empty()) return nullptr;
  return stmt(Asm{std::move(code), std::move(outputs), std::move(inputs), std::move(clobbers)});
}

const Stmt* Builder::on_resource(std::string code, const Expr* resource) {
  return assembly(std::move(code), {}, {reading(resource)});
}

}  // namespace toolchain::xc
