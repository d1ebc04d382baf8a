// References and array parameters become pointers. An array of unknown length gets a second variable for its
// bound, which travels after the declared arguments, and each use that could go wrong gets a check.
//
//   void f(int a[], int &?r) {            void f(int *a, int *r, unsigned a__bound) {
//     a[i] = r;                    ->       a[check(i < a__bound), i] = *(check(r != 0), r);
//   }                                     }
//
// The functions here take expressions from before this pass, and give lowered ones.
#include <map>
#include <utility>

#include "toolchain/xc/desugar/checks.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

class ReferenceLowering : public Rewriter {
 public:
  ReferenceLowering(Program& whole, Diagnostics& diagnostics) : Rewriter(whole), diagnostics_(diagnostics) {}

 private:
  // Declarations

  void rewrite_function(Function& whole) override {
    const Signature& signature = *whole.type->signature();
    const std::vector<Variable*> declared = std::exchange(whole.parameters, {});
    std::vector<Variable*> hidden;
    Statements start;
    for (Variable* parameter : declared) {
      whole.parameters.push_back(
          parameter->is_reference() || parameter->type->is_array() ? &new_pointer(*parameter) : parameter);
      if (parameter->has_hidden_bound) hidden.push_back(&new_bound(*parameter));
      if (parameter->bound) start.push_back(declare(new_bound(*parameter), name(*parameter->bound)));
    }
    whole.parameters.insert(whole.parameters.end() - static_cast<int>(signature.after_bounds), hidden.begin(),
                            hidden.end());

    flags_.clear();
    const Stmt* body = lower(whole.body);
    if (whole.is_main()) {
      adapt_main(whole, start);
      body = returning(program, body, number(0));
    }
    for (const Variable* flag : flags_) start.push_back(declare(*flag));
    start.push_back(body);
    whole.body = sequence(std::move(start));
  }

  // Start-up code calls `main` as C would, with no hidden bound, and takes a result.
  void adapt_main(Function& main, Statements& start) {
    main.type = function_type(types.signed_int, *main.type->signature());
    if (main.parameters.empty()) return;
    Variable& count = variable("__argc", types.signed_int, Variable::Storage::parameter);
    Variable& words =
        variable("__argv", types.pointer_to(types.pointer_to(types.character)), Variable::Storage::parameter);
    const Expr* values[] = {name(count), untyped(name(words)), binary(name(count), "+", number(1))};
    for (std::size_t i = 0; i < main.parameters.size(); ++i)
      start.insert(start.begin() + static_cast<int>(i), declare(*main.parameters[i], values[i]));
    main.parameters = {&count, &words};
  }

  Variable& new_pointer(const Variable& original) {
    const Type* base = original.type->base();
    // A debugger cannot follow one that may lead to another tile, or show an array of unknown length.
    const bool is_followed = original.is_reference() && !original.is_remote && base->is_complete();
    Variable& made =
        variable(std::string(original.name->text), is_followed ? reference_to(base) : types.pointer_to(base));
    pointers_[&original] = &made;
    return made;
  }

  Variable& new_bound(const Variable& array) {
    Variable& made = variable(fmt::format("{}__bound", array.name->text), types.unsigned_int);
    bounds_[&array] = &made;
    return made;
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    const auto* declaration = s.as<Declaration>();
    if (!declaration || !declaration->variable->is_reference()) return copy(s);
    const Variable& reference = *declaration->variable;
    const Expr& target = *declaration->initializer->value;
    Statements items;
    if (const Expr* test = reference.type->is_nullable ? nullptr : check_not_null(target))
      items.push_back(evaluate(test));
    if (reference.type->base()->is_open_array()) {
      const Variable& length = temporary("length");
      items.push_back(declare(length, bound_or_endless(target)));
      items.push_back(declare(new_bound(reference), name(length)));
    }
    if (reference.name->text.starts_with("__")) {
      items.push_back(declare(new_pointer(reference), untyped(address(target))));
      return sequence(std::move(items));
    }
    // The target may be found by way of an outer variable that has the name which the source gave the
    // reference.
    const Variable& place = temporary("place", types.pointer_to(types.none));
    items.insert(items.begin(), declare(place, untyped(address(target))));
    items.push_back(declare(new_pointer(reference), name(place)));
    return sequence(std::move(items));
  }

  // Expressions

  const Expr* rewrite_expression(const Expr& e) override {
    if (const auto* form = e.as<Name>()) {
      if (!pointers_.contains(form->variable)) return &e;
      return form->variable->is_reference() ? unary("*", after(check_not_null(e), address(e)))
                                            : name(*pointers_.at(form->variable));
    }
    if (const auto* form = e.as<Subscript>()) return subscript(e, *form);
    if (const auto* form = e.as<Reinterpretation>()) return view(e, *form->operand);
    if (const auto* form = e.as<Slice>()) return lower(form->first);
    if (const auto* form = e.as<Call>()) return with_arguments(e, *form);
    if (const auto* form = e.as<IsNull>()) return unary("!", pointer_or_value(*form->operand));
    if (const auto* form = e.as<Bound>()) {
      const Expr* length = bound(*form->array);
      if (!length) fault(*form->array->at, "the length of this array is not known");
      return length;
    }
    if (const auto* form = e.as<Unary>(); form && form->op == "&" && !form->operand->type->is(Kind::function))
      return cast(e.type, address(*form->operand));
    return copy(e);
  }

  const Expr* untyped(const Expr* pointer) { return cast(types.pointer_to(types.none), pointer); }
  const Expr* count(std::int64_t value) { return number(value, types.unsigned_int); }

  const Expr* pointer_or_value(const Expr& e) {
    return e.variable() && e.variable()->is_reference() ? address(e) : lower(&e);
  }

  // A value that has no address is copied to somewhere that has. A null reference is not checked.
  const Expr* address(const Expr& e) {
    if (e.type->is(Kind::null)) return number(0);
    if (e.variable() && e.variable()->is_reference()) return name(*pointers_.at(e.variable()));
    if (e.type->is_array()) return lower(&e);
    return e.is_lvalue ? unary("&", lower(&e)) : literal(types.array_of(e.type, 1), {lower(&e)});
  }

  const Expr* subscript(const Expr& e, const Subscript& form) {
    const Expr& array = *form.array;
    const Expr* base = chosen(array);
    const Expr* length = form.is_checked ? bound(array) : nullptr;
    const Expr* index = lower(form.index);
    const Expr* checks = array.type->length() >= 0 || form.is_checked ? check_not_null(array) : nullptr;
    const auto known = integer_value(*form.index);
    if (!length || (known && *known >= 0 && *known < array.type->length()))
      return expr(e.type, Subscript{base, after(checks, index), false}, true);

    // The index is worked out once, unless twice costs nothing.
    const Variable* plain = form.index->variable();
    const bool is_simple = known || (plain && !form.index->type->is_volatile && !plain->type->is_nullable);
    const Type* type = types.integer(form.index->type->bytes() == 8 ? 8 : 4, true);
    const Expr* once = is_simple ? index : name(temporary("index", type));
    const Expr* checked = after(
        after(checks, check(binary(cast(type, once), "<", length), *e.at, "out of bounds array access")),
        once);
    return expr(
        e.type,
        Subscript{base, is_simple ? checked : block_value({declare(*once->variable(), index)}, checked),
                  false},
        true);
  }

  const Expr* view(const Expr& e, const Expr& operand) {
    const Expr* checks = check_not_null(operand);
    const Expr* length = operand.type->is_open_array() && e.type->is_complete() ? bound(operand) : nullptr;
    if (const std::int64_t each = length ? operand.type->base()->size() : 0) {
      const Expr* is_enough = binary(length, ">=", count((e.type->size() + each - 1) / each));
      checks = after(checks, check(is_enough, *e.at, "the array is too short to be reinterpreted"));
    }
    return unary("*", cast(types.pointer_to(e.type), after(checks, address(operand))));
  }

  // Bounds

  // `c ? a : b` has both an address and a bound, but `c` must be worked out once. This does so, and leaves
  // the outcome in a flag, for `picked` and `bound` to read. It gives null if there is no choice to make.
  const Expr* choose(const Expr& array) {
    if (!current || !is_chosen_array(array)) return nullptr;
    if (const auto* comma = array.bare().as<Binary>())
      return after(lower(comma->left), after(choose(*comma->right), number(0)));
    const Conditional& choice = *array.bare().as<Conditional>();
    flags_.push_back(outcomes_[&choice] = &temporary("choice", types.boolean));
    const Expr* flag = name(*flags_.back());
    return expr(types.signed_int, Conditional{binary(flag, "=", lower(choice.condition)),
                                              after(choose(*choice.then), number(0)),
                                              after(choose(*choice.otherwise), number(0))});
  }

  const Expr* picked(const Expr& array) {
    if (!current || !is_chosen_array(array)) return lower(&array);
    const auto* choice = array.bare().as<Conditional>();
    if (!choice) return picked(*array.bare().as<Binary>()->right);
    return expr(array.type,
                Conditional{name(*outcomes_.at(choice)), picked(*choice->then), picked(*choice->otherwise)});
  }

  const Expr* chosen(const Expr& array) {
    const Expr* choice = choose(array);
    return after(choice, picked(array));
  }

  // A pointer has no bound, so an array that is made from one has no end.
  const Expr* bound_or_endless(const Expr& array) {
    const Expr* length = bound(array);
    return length ? length : count(UINT32_MAX);
  }

  // The number of elements, or null if nothing tells it. Reading it has no side effects.
  const Expr* bound(const Expr& array) {
    const Expr& e = array.bare();
    if (e.type->is(Kind::null)) return count(0);
    if (current && is_chosen_array(e)) {
      const auto* choice = e.as<Conditional>();
      if (!choice) return bound(*e.as<Binary>()->right);
      return expr(types.unsigned_int,
                  Conditional{name(*outcomes_.at(choice)), bound_or_endless(*choice->then),
                              bound_or_endless(*choice->otherwise)});
    }
    if (!e.type->is_array()) return nullptr;
    if (const auto* form = e.as<Slice>()) return lower(form->length);
    if (e.type->length() >= 0 && !e.type->is_nullable) return count(e.type->length());
    if (const auto* form = e.as<Reinterpretation>()) {
      const Expr* length = bound(*form->operand);
      if (!length) return nullptr;
      return binary(binary(length, "*", count(form->operand->type->base()->size())), "/",
                    count(e.type->base()->size()));
    }
    const Variable* whole = e.variable();
    if (!whole) return nullptr;
    if (whole->type->length() >= 0)
      return expr(types.unsigned_int, Conditional{lower(&e), count(whole->type->length()), count(0)});
    if (whole->has_file_scope() && !bounds_.contains(whole)) bounds_[whole] = &bound_from_mapper(*whole);
    const Variable* length = bounds_.contains(whole) ? bounds_.at(whole) : nullptr;
    if (length && length->constant) return number(*length->constant, length->type);
    return length ? name(*length) : nullptr;
  }

  // The file that defines an array says how long it is, unless that file is assembly.
  const Variable& bound_from_mapper(const Variable& array) {
    const Variable& length = external(fmt::format("{}__bound", array.name->text));
    program.assembly.push_back(fmt::format(
        ".weak {0}.globound\n.pushsection .cp.rodata, \"ac\", @progbits\n.cc_top {1}.data, {1}\n"
        ".align 4\n{1}: .word {0}.globound ? {0}.globound $: -1\n.cc_bottom {1}.data\n.popsection",
        array.symbol(), length.name->text));
    return length;
  }

  // Arguments

  const Expr* with_arguments(const Expr& e, const Call& form) {
    const Signature& signature = form.signature();
    const std::size_t declared = signature.parameters.size();
    const Expr* choices = nullptr;
    for (std::size_t i = 0; i < declared; ++i) {
      if (const Expr* choice =
              signature.parameters[i].type->is_array() ? choose(*form.arguments[i]) : nullptr)
        choices = after(choices, choice);
    }
    Call lowered = form;
    lowered.callee = lower(form.callee);
    Expressions hidden;
    for (std::size_t i = 0; i < form.arguments.size(); ++i) {
      lowered.arguments[i] = i < declared ? as_length(form, i, argument(form, i)) : lower(form.arguments[i]);
      if (i < declared && signature.has_hidden_bound(i))
        hidden.push_back(bound_or_endless(*form.arguments[i]));
    }
    lowered.arguments.insert(lowered.arguments.end() - static_cast<int>(signature.after_bounds),
                             hidden.begin(), hidden.end());
    return after(choices, expr(e.type, std::move(lowered)));
  }

  const Expr* argument(const Call& form, std::size_t index) {
    const Expr& given = *form.arguments[index];
    const Type& parameter = *form.signature().parameters[index].type;
    if (parameter.is_resource() && !parameter.is_nullable && !parameter.is_unsafe_resource &&
        given.type->is_nullable)
      return not_null_resource(given);
    if (!parameter.is_array() && !parameter.is(Kind::reference)) return lower(&given);
    if (given.type->is(Kind::null)) return number(0);

    const Expr* checks = parameter.is_nullable ? nullptr : check_not_null(given);
    if (parameter.is(Kind::reference)) {
      const Type* wanted = parameter.base();
      const bool converts = wanted->is_number() &&
                            (wanted->kind() != given.type->kind() || wanted->bytes() != given.type->bytes());
      return converts ? literal(types.array_of(wanted, 1), {lower(&given)})
                      : untyped(after(checks, address(given)));
    }
    // The callee trusts the length that its declaration gives.
    if (parameter.length() > 0 && (given.type->is_open_array() || is_chosen_array(given)))
      checks = and_check_length(checks, form, given, count(parameter.length()));
    return untyped(after(checks, picked(given)));
  }

  // An argument that is the n of any parameters a[n] is compared with those arrays.
  const Expr* as_length(const Call& form, std::size_t index, const Expr* value) {
    const std::vector<Parameter>& parameters = form.signature().parameters;
    const Variable* length = nullptr;
    const Expr* checks = nullptr;
    for (std::size_t i = 0; parameters[index].name && i < parameters.size(); ++i) {
      if (!parameters[index].name->is(parameters[i].type->bound_name())) continue;
      if (!length) length = &temporary("length", types.promoted(form.arguments[index]->type));
      checks = and_check_length(checks, form, *form.arguments[i], word(name(*length)));
    }
    return checks ? block_value({declare(*length, value)}, after(checks, name(*length))) : value;
  }

  // Checks

  const Expr* check(const Expr* condition, const Token& where, std::string_view failure) {
    return run_time_check(*this, diagnostics_, condition, where, failure);
  }

  // Null unless the expression is a nullable reference or array.
  const Expr* check_not_null(const Expr& e) {
    const Variable* whole = e.variable();
    if (!whole || !whole->type->is_nullable || whole->type->is_resource()) return nullptr;
    return check(binary(pointer_or_value(e), "!=", number(0)), *e.at,
                 fmt::format("'{}' is null", whole->name->text));
  }

  const Expr* not_null_resource(const Expr& given) {
    const Variable& id = temporary("given");
    const std::string what =
        given.variable() ? fmt::format("'{}'", given.variable()->name->text) : "the resource";
    const Expr* test = check(binary(name(id), "!=", number(0)), *given.at,
                             what + " is null, but the parameter is not nullable");
    return block_value({declare(id, lower(&given))}, after(test, name(id)));
  }

  // A null array has no elements, and is not too short.
  const Expr* and_check_length(const Expr* checks, const Call& form, const Expr& array, const Expr* needed) {
    const Expr* length = form.checks_arrays && !array.type->is(Kind::null) ? bound(array) : nullptr;
    if (!length) return checks;
    const Expr* fits = binary(length, ">=", needed);
    if (is_chosen_array(array) || array.type->is_nullable) fits = binary(unary("!", length), "||", fits);
    return after(checks, check(fits, *array.at, "the array is too short for the parameter"));
  }

  Diagnostics& diagnostics_;
  std::map<const Variable*, const Variable*> pointers_;  // that stand for references and array parameters
  std::map<const Variable*, const Variable*> bounds_;
  std::map<const Conditional*, const Variable*> outcomes_;
  std::vector<const Variable*> flags_;  // of the outcomes in this function
};

}  // namespace

void lower_references(Program& program, Diagnostics& diagnostics) {
  ReferenceLowering(program, diagnostics).run();
}

}  // namespace toolchain::xc
