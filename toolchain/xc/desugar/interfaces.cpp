// A select that serves interfaces becomes an ordinary one. A call that no case can take is held in its
// connection, so the select first looks for such calls, and then listens for more.
//
//   select {                          again: if ((call = i->call) && call->method == f && ok) goto take_f;
//     case ok => i.f(int x):                 select {
//       A; break;                              case i->server :> call:
//     case t :> now:             ->              if (call->method == f && ok) goto take_f;
//       B; break;                                i->call = call; goto again;
//   }                                            take_f: { int x = call->x; cleanup answer; A; break; }
//                                              case t :> now: B; break;
//                                            }
//
// So a guard never has to be known to the client, and a task that is resumed by its client, with no message,
// is served by the same code. A client's notifications are kept and found in the same way. This file takes
// the select apart, and arrivals.cpp writes the search and the listening.
//
// An ordered select must see every call before it can tell which is first. So it listens before all its other
// cases, and holds whatever comes. Its search only notes the first case that could take a call. That closes
// the cases after it, and becomes the `default`.
#include <algorithm>
#include <map>
#include <utility>

#include "toolchain/xc/desugar/arrivals.hpp"
#include "toolchain/xc/desugar/messages.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

using Case = Select::Case;
using Plan = Arrivals::Plan;
using Source = Arrivals::Source;
using Target = Arrivals::Target;

bool takes_ends(const Function& function) {
  const std::vector<Parameter>& list = function.type->signature()->parameters;
  return std::any_of(list.begin(), list.end(),
                     [](const Parameter& p) { return p.type->element().interface(); });
}

bool is_notification(const Function* function) {
  return function && function->interface && function->interface->methods[function->method].is_notification;
}

// A select function that is given ends of interfaces, as a case of another select sees it.
struct Pieces {
  Function* serve;   // runs the case of a call that has arrived, and says whether there was one
  Function* others;  // a select function with the rest of its cases
};

class InterfaceLowering : public Rewriter {
 public:
  explicit InterfaceLowering(Program& whole) : Rewriter(whole) {
    for (Function* each : std::vector(program.functions)) {
      at = each->name;
      if (is_notification(each)) {
        std::erase(program.functions, each);
      } else if (each->interface) {
        define_sender(*this, *each);
      }
      if (each->kind != Function::Kind::select || !takes_ends(*each)) continue;
      pieces_[each] = {&variant(*each, "serve", {}, types.signed_int), &variant(*each, "others")};
      pieces_[each].others->kind = std::exchange(each->kind, Function::Kind::plain);
    }
  }

 private:
  void rewrite_function(Function& whole) override {
    if (pieces_.contains(whole.origin)) return;
    if (pieces_.contains(&whole)) define_pieces(pieces_.at(&whole), *whole.body->as<Select>());
    Rewriter::rewrite_function(whole);
  }

  void define_pieces(const Pieces& pieces, const Select& select) {
    Plan plan = take_apart(select, false);
    Statements items = Arrivals(*this, plan).search();
    items.push_back(stmt(Return{{number(0)}}));
    items.insert(items.end(), plan.bodies.begin(), plan.bodies.end());
    pieces.serve->body = returning(program, breakable(std::move(items)), number(1));
    Select others{.is_ordered = select.is_ordered};
    for (Case option : select.cases) {
      if (option.method()) continue;
      if (const Pieces* inner = pieces_of(option))
        option.action = evaluate(redirect(*option.call(), *inner->others));
      option.body = lower(option.body);
      others.cases.push_back(std::move(option));
    }
    pieces.others->body = stmt(std::move(others));
  }

  const Pieces* pieces_of(const Case& option) const {
    const auto found = pieces_.find(option.call() ? option.call()->function() : nullptr);
    return found == pieces_.end() ? nullptr : &found->second;
  }

  const Expr* rewrite_expression(const Expr& e) override {
    const Function* callee = e.as<Call>() ? e.as<Call>()->function() : nullptr;
    if (!is_notification(callee)) return copy(e);
    const std::int64_t bit = code_of(*callee->interface, callee->interface->methods[callee->method]);
    return runtime("__xc_notify", {word(lower(e.as<Call>()->arguments[0])), number(bit)});
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    const auto* select = s.as<Select>();
    const auto needs_search = [&](const Case& option) { return option.method() || pieces_of(option); };
    if (!select || (!select->task && std::none_of(select->cases.begin(), select->cases.end(), needs_search)))
      return copy(s);
    Plan plan = take_apart(*select, select->is_ordered && !select->task);
    Arrivals arrivals(*this, plan);
    if (program.options.optimize && !select->task) arrivals.add_shortcuts();
    Select result = *select;
    result.again = token(unique("again"));
    result.otherwise = lower(select->otherwise);
    result.only_serves = !select->otherwise && plan.cases.size() == plan.sources.size() &&
                         std::ranges::all_of(plan.sources, &Source::takes_at_once);
    result.cases.clear();
    for (const auto& entry : plan.cases) {
      if (const auto* ordinary = std::get_if<Case>(&entry)) {
        result.cases.emplace_back(*ordinary).body = lower(ordinary->body);
      } else {
        arrivals.listen(plan.sources[std::get<std::size_t>(entry)], result);
      }
    }
    // The bodies go inside the select, so that `break` still leaves it.
    if (!plan.bodies.empty()) {
      plan.bodies.insert(plan.bodies.begin(), {result.cases[0].body, jump("break")});
      result.cases[0].body = block(plan.bodies);
    }
    Statements items{label(result.again)};
    for (const Stmt* item : arrivals.search()) items.push_back(item);
    if (plan.found) {
      const Expr* has_found = binary(plan.found, "!=", number(Arrivals::none_found));
      if (!result.otherwise) {
        result.otherwise_guard = has_found;
      } else if (result.otherwise_guard) {
        result.otherwise_guard = binary(has_found, "||", result.otherwise_guard);
      }
      result.otherwise = block({arrivals.take_found(), result.otherwise ? result.otherwise : unreachable()});
    }
    items.push_back(stmt(std::move(result)));
    return block(std::move(items));
  }

  Plan take_apart(const Select& select, bool keeps_order) {
    const Token* whole = at;
    Plan plan{name(temporary("end")), name(temporary("arrived")), name(temporary("position"))};
    if (keeps_order) plan.found = name(temporary("found", types.signed_int));
    for (int rank = 0; const Case& option : select.cases) {
      at = option.at;
      if (option.method()) {
        Source& source = source_of(option, plan);
        source.targets.push_back({&option, add_body(option, plan, source.reply), rank});
      } else if (const Pieces* pieces = pieces_of(option)) {
        add_select_function(option, *pieces, plan, rank);
      } else {
        add_ordinary(option, plan, rank);
      }
      ++rank;
    }
    if (keeps_order) {
      std::ranges::stable_partition(plan.cases,
                                    [](const auto& entry) { return !std::holds_alternative<Case>(entry); });
    }
    at = whole;
    return plan;
  }

  void add_ordinary(Case option, Plan& plan, int rank) {
    if (plan.found) option.guard = both(binary(number(rank), "<", plan.found), option.guard);
    plan.cases.emplace_back(std::move(option));
  }

  // The indices are declared afresh for the body, since another case may use their names for something else.
  const Token* add_body(const Case& option, Plan& plan, const Expr* reply = nullptr) {
    while (plan.indices.size() < option.replicators.size()) plan.indices.push_back(name(temporary("index")));
    Statements items;
    for (std::size_t i = 0; i < option.replicators.size(); ++i)
      items.push_back(declare(*option.replicators[i].index, plan.indices[i]));
    // Unoptimised code is quicker if it does not copy a variable.
    const Expr* end = option.method() && option.resource()->variable() ? option.resource() : plan.end;
    Statements inner;
    if (const Method* method = option.method(); method && method->is_notification) {
      const Expr* unseen = word_at(end, layout::connection_unseen);
      inner.push_back(assign(unseen, binary(unseen, "^", code_of(*this, option))));
    } else if (method) {
      inner = accept_call(*this, option, end, plan.arrived, reply);
    }
    inner.push_back(lower(option.body));
    items.push_back(block(std::move(inner)));
    const Token* start = token(unique("take"));
    plan.bodies.insert(plan.bodies.end(), {label(start), block(std::move(items)), jump("break")});
    return start;
  }

  // The caller listens to the ends that it passes, and offers the select function each call that arrives.
  void add_select_function(const Case& option, const Pieces& pieces, Plan& plan, int rank) {
    const Stmt* taken = Arrivals(*this, plan).go_to({&option, add_body(option, plan), rank});
    plan.searches.push_back(block({for_each_index(
        option.replicators, when(both(option.guard, redirect(*option.call(), *pieces.serve)), taken))}));
    Case others = option;
    others.action = evaluate(redirect(*option.call(), *pieces.others));
    others.body = taken;
    add_ordinary(std::move(others), plan, rank);
    const std::vector<Parameter>& parameters = option.call()->signature().parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Type& type = parameters[i].type->element();
      const Expr* given = option.call()->arguments[i];
      if (!type.interface() || given->type->is(Type::Kind::null)) continue;
      Source source{option.at, option.replicators, option.guard, given, type.has_role(Role::client)};
      while (source.end->type->is_array()) add_index(source);
      plan.cases.emplace_back(plan.sources.size());
      plan.sources.push_back(std::move(source));
    }
  }

  // Makes the source range over the elements of its array.
  void add_index(Source& source) {
    const Variable& index = temporary("each");
    source.replicators.push_back({&index, number(0), binary(name(index), "<", length_of(*this, source.end)),
                                  unary("++", name(index))});
    source.end = element(source.end, name(index));
  }

  // Cases share a source where they can, so that each end is looked at once however many functions it has.
  Source& source_of(const Case& option, Plan& plan) {
    const Expr& end = option.resource()->bare();
    const auto* subscript = end.as<Subscript>();
    const Variable* whole = subscript ? subscript->array->variable() : end.variable();
    const auto index = subscript ? integer_value(*subscript->index) : std::nullopt;
    const bool is_client = option.method()->is_notification;
    const bool is_shared =
        !plan.found && whole && !whole->type->is(Type::Kind::pointer) && !end.type->is_unsafe_resource;
    const std::string key =
        is_shared ? fmt::format("{} {} {}", whole->id, index.value_or(-1), is_client) : unique("");
    const auto [entry, is_new] = plan.known_sources.try_emplace(key, plan.sources.size());
    if (!is_new) return plan.sources[entry->second];

    Source source{option.at, {}, nullptr, &end, is_client, !is_shared};
    source.reply = name(temporary("reply", types.add({ChanEnd{.is_streaming = true}})));
    if (!is_shared) {
      source.replicators = option.replicators;
      source.guard = option.guard;
    } else if (subscript && !index) {
      source.end = subscript->array;
      add_index(source);
    }
    plan.cases.emplace_back(plan.sources.size());
    return plan.sources.emplace_back(std::move(source));
  }

  std::map<const Function*, Pieces> pieces_;
};

}  // namespace

void lower_interfaces(Program& program) { InterfaceLowering(program).run(); }

}  // namespace toolchain::xc
