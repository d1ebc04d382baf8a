// A reference or an array that a server is given is the client's, and the client may be on another tile. Its
// address is then one in that tile's memory, which can be indexed and checked here, but not used. So each use
// works on a copy, which the client sends or takes back while it waits for its answer.
//
//   a[i] += 1;      ->      there = &a[i];  here = remote ? &copy : there;
//                           if (remote) fetch(here, there);  *here += 1;  if (remote) store(there, here);
#include <map>
#include <set>
#include <utility>

#include "toolchain/xc/desugar/checks.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"
#include "toolchain/xc/tree/children.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

enum class Use { read, write, update };

class RemoteLowering : public Rewriter {
 public:
  RemoteLowering(Program& whole, Diagnostics& diagnostics) : Rewriter(whole), diagnostics_(diagnostics) {}

 private:
  // The copies that one expression or statement works on.
  struct Copies {
    Statements before;
    Statements after;
  };

  // The variable that is the call if the object is on another tile and otherwise 0, or null if it cannot be.
  const Expr* remote_call(const Expr& object) const {
    const auto found = object.is_lvalue ? calls_.find(root_of(object)) : calls_.end();
    return found == calls_.end() ? nullptr : found->second;
  }

  // The same lvalue, with nothing done about the object itself.
  const Expr* place(const Expr& object) {
    Expr result = object;
    bool is_whole = true;
    for_each_child(
        result.form,
        [&](const Expr*& part) { part = std::exchange(is_whole, false) ? place(*part) : lower(part); },
        [](const Stmt*) {});
    return &unit.expressions.emplace_back(std::move(result));
  }

  const Expr* on_copy(const Expr* operand, Use use, Copies& copies) {
    const Expr* call = operand ? remote_call(*operand) : nullptr;
    if (!call || !operand->type->is_complete()) return lower(operand);
    const auto* field = operand->bare().as<Member>();
    if (field && field->object->type->record()->fields[field->field].bits >= 0)
      return member(on_copy(field->object, use == Use::read ? use : Use::update, copies), field->field);

    const Type* pointer = types.pointer_to(operand->type);
    const Expr* there = name(temporary("there", pointer));
    const Expr* here = name(temporary("here", pointer));
    const Variable& copy = temporary("copy", operand->type);
    const Expr* is_copied = nullable(*operand) ? binary(call, "&&", there) : call;
    const auto move = [&](const char* function) {
      return when(is_copied, evaluate(runtime(function, {call, here, there, number(operand->type->size())})));
    };
    copies.before.insert(
        copies.before.end(),
        {declare(*there->variable(), unary("&", place(*operand))), declare(copy),
         declare(*here->variable(), expr(pointer, Conditional{is_copied, unary("&", name(copy)), there})),
         use == Use::write ? nullptr : move("__xc_fetch")});
    if (use != Use::read && !operand->type->element().is_const) copies.after.push_back(move("__xc_store"));
    return unary("*", here);
  }

  static bool nullable(const Expr& e) { return e.variable() && e.variable()->type->is_nullable; }

  const Expr* with(Copies copies, const Expr* value) {
    if (copies.before.empty()) return value;
    const Variable* result = value->type->is(Kind::none) ? nullptr : &temporary("value", value->type);
    copies.before.push_back(result ? declare(*result, value) : evaluate(value));
    copies.before.insert(copies.before.end(), copies.after.begin(), copies.after.end());
    return block_value(std::move(copies.before), result ? name(*result) : nullptr);
  }

  // An address that goes where no copy can follow it is of use only on the client's own tile.
  const Expr* only_if_local(const Expr& object) {
    const std::string failure =
        fmt::format("'{}' is on another tile; copy it with memcpy", root_of(object)->name->text);
    const Expr* test =
        run_time_check(*this, diagnostics_, unary("!", remote_call(object)), *object.at, failure);
    const Expr* checked = after(test, unary("&", place(object)));
    const Expr* result = object.type->is_array()
                             ? slice(object.type->base(), checked, bound_of(place(object)))
                             : unary("*", checked);
    done_.insert(result);
    return result;
  }

  const Expr* rewrite_expression(const Expr& e) override {
    if (done_.contains(&e)) return &e;
    Copies copies;
    if (remote_call(e)) return e.type->is_array() ? only_if_local(e) : with_read(e);
    if ((e.as<Bound>() || e.as<IsNull>()) && remote_call(*operands_of(e)[0])) return &e;
    if (const auto* form = e.as<Call>(); form && !calls_.empty()) return with_arguments(e, *form);
    if (const auto* form = e.as<Assignment>(); form && remote_call(*form->target)) {
      // The value comes first, since working it out may change the target.
      const Variable& value =
          temporary("value", types.decayed(form->value->type->is(Kind::null) ? e.type : form->value->type));
      copies.before.push_back(declare(value, lower(form->value)));
      const Expr* target = on_copy(form->target, form->op == "=" ? Use::write : Use::update, copies);
      return with(std::move(copies), expr(e.type, Assignment{form->op, target, name(value)}));
    }
    const auto* form = e.as<Unary>();
    if (!form || !remote_call(*form->operand)) return copy(e);
    if (form->op == "&") return cast(e.type, unary("&", only_if_local(*form->operand)));
    if (form->op != "++" && form->op != "--") return copy(e);
    const Expr* operand = on_copy(form->operand, Use::update, copies);
    return with(std::move(copies), unary(form->op, operand, form->is_postfix));
  }

  const Expr* with_read(const Expr& object) {
    Copies copies;
    const Expr* value = on_copy(&object, Use::read, copies);
    return with(std::move(copies), value);
  }

  const Expr* with_arguments(const Expr& e, Call form) {
    if (form.function() && (form.function()->name->is("memcpy") || form.function()->name->is("memmove")) &&
        form.arguments.size() == 3) {
      const auto [to, to_call] = address(*form.arguments[0]);
      const auto [from, from_call] = address(*form.arguments[1]);
      if (to_call || from_call) return copy_memory(e, form, {to, from}, to_call, from_call);
    }
    Copies copies;
    const std::vector<Parameter>& parameters = form.signature().parameters;
    form.callee = lower(form.callee);
    for (std::size_t i = 0; i < form.arguments.size(); ++i) {
      const Expr*& argument = form.arguments[i];
      const bool is_reference =
          argument->type->is_array() || (i < parameters.size() && parameters[i].type->is(Kind::reference));
      argument = is_reference ? on_copy(argument, Use::update, copies) : lower(argument);
    }
    return with(std::move(copies), &unit.expressions.emplace_back(Expr{e.at, e.type, std::move(form)}));
  }

  // On one tile it is the library's own function.
  const Expr* copy_memory(const Expr& e, const Call& form, Expressions arguments, const Expr* to_call,
                          const Expr* from_call) {
    const Variable& bytes = temporary("bytes");
    Statements items{declare(bytes, lower(form.arguments[2]))};
    const Type* type = types.add({Pointer{.base = types.none, .is_unsafe = true}});
    for (const Expr*& block : arguments) {
      if (form.checks_arrays) block = builtin("__block_at", type, {block, name(bytes)});
      const Variable& value = temporary("argument", type);
      items.push_back(declare(value, cast(type, std::exchange(block, name(value)))));
    }
    arguments.push_back(name(bytes));
    const Expr* here = call(*form.function(), arguments);
    arguments.insert(arguments.end(), {to_call ? to_call : number(0), from_call ? from_call : number(0)});
    const Expr* there = cast(e.type, runtime("__xc_copy", arguments, types.unsigned_int));
    return block_value(std::move(items),
                       expr(e.type, Conditional{binary(arguments[3], "|", arguments[4]), there, here}));
  }

  // An argument of `memcpy`, with the call on whose tile that address is.
  std::pair<const Expr*, const Expr*> address(const Expr& argument) {
    const Expr& e = argument.bare();
    if (const Expr* call = e.type->is_array() ? remote_call(e) : nullptr) return {place(e), call};
    if (const auto* op = e.as<Unary>(); op && op->op == "&" && remote_call(*op->operand))
      return {cast(e.type, unary("&", place(*op->operand))), remote_call(*op->operand)};
    if (const auto* op = e.as<Cast>()) {
      const auto [inner, call] = address(*op->operand);
      return {cast(e.type, inner), call};
    }
    if (const auto* op = e.as<Binary>(); op && (op->op == "+" || op->op == "-")) {
      const auto [inner, call] = address(*op->left);
      return {expr(e.type, Binary{op->op, inner, lower(op->right)}), call};
    }
    return {lower(&e), nullptr};
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    if (const auto* form = s.as<Declaration>(); form && form->variable->is_remote) return reference(*form);
    if (calls_.empty()) return copy(s);
    Copies copies;
    Stmt::Form changed = s.form;
    if (auto* transfer = std::get_if<Transfer>(&changed)) {
      const Use use = transfer->shifts ? Use::update : transfer->is_output ? Use::read : Use::write;
      const Expr* value = on_copy(std::exchange(transfer->value, nullptr), use, copies);
      const Expr* timestamp = on_copy(std::exchange(transfer->timestamp, nullptr), Use::write, copies);
      *transfer = *copy(*stmt(*transfer))->as<Transfer>();
      transfer->value = value;
      transfer->timestamp = timestamp;
    } else if (auto* unpacking = std::get_if<Unpacking>(&changed)) {
      unpacking->call = lower(unpacking->call);
      for (const Expr*& target : unpacking->targets) target = on_copy(target, Use::write, copies);
    } else if (auto* code = std::get_if<Asm>(&changed)) {
      for (Asm::Operand& input : code->inputs) input.value = lower(input.value);
      for (Asm::Operand& output : code->outputs) output.value = on_copy(output.value, Use::update, copies);
    } else {
      return s.as<Select>() ? select(*s.as<Select>()) : copy(s);
    }
    if (copies.before.empty()) return stmt(std::move(changed));
    copies.before.push_back(stmt(std::move(changed)));
    copies.before.insert(copies.before.end(), copies.after.begin(), copies.after.end());
    return block(std::move(copies.before));
  }

  // A case must stay a plain input, so it is made to a variable of its own, which the body then assigns.
  const Stmt* select(Select form) {
    for (Select::Case& option : form.cases) {
      if (option.call()) option.action = with_local_arguments(*option.call());
      if (!option.action->as<Transfer>()) continue;
      Transfer input = *option.action->as<Transfer>();
      for (const Expr** target : {&input.value, &input.timestamp}) {
        if (!*target || !remote_call(**target)) continue;
        if ((*target)->type->is_array() || input.shifts) {
          *target = only_if_local(**target);
          continue;
        }
        const Variable& own = temporary("input", (*target)->type);
        option.declarations.push_back(declare(own));
        option.body = block({assign(std::exchange(*target, name(own)), name(own)), option.body});
      }
      option.action = &unit.statements.emplace_back(Stmt{option.action->at, input});
    }
    return copy(*stmt(std::move(form)));
  }

  const Stmt* with_local_arguments(Call form) {
    for (std::size_t i = 0; i < form.signature().parameters.size(); ++i) {
      const Expr*& argument = form.arguments[i];
      const bool is_reference =
          argument->type->is_array() || form.signature().parameters[i].type->is(Kind::reference);
      if (is_reference && remote_call(*argument)) argument = only_if_local(*argument);
    }
    return evaluate(expr(types.none, std::move(form)));
  }

  const Stmt* reference(const Declaration& form) {
    const Expr& target = *form.initializer->value;
    const auto* parameter = target.as<Builtin>();
    calls_[form.variable] = parameter ? parameter->arguments[1] : remote_call(target);
    return declare(*form.variable, parameter ? parameter->arguments[0] : place(target));
  }

  void rewrite_function(Function& whole) override {
    calls_.clear();
    Rewriter::rewrite_function(whole);
  }

  Diagnostics& diagnostics_;
  std::map<const Variable*, const Expr*> calls_;
  std::set<const Expr*> done_;  // what a case has been given before the rest of it is rewritten
};

}  // namespace

void lower_remote_references(Program& program, Diagnostics& diagnostics) {
  RemoteLowering(program, diagnostics).run();
}

}  // namespace toolchain::xc
