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
// is served by the same code. A client's notifications are kept and found in the same way.
//
// For an array, both the search and the listening are loops. They are skipped if all its elements share one
// channel end and hold no call.
#include <algorithm>
#include <map>
#include <utility>

#include "toolchain/xc/desugar/matching.hpp"
#include "toolchain/xc/desugar/messages.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

using Case = Select::Case;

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

// A case whose body is reached by a jump.
struct Target {
  const Case* option;
  const Token* label;
};

// One end, or each of an array of them, with the cases that wait for it.
struct Source {
  const Token* at;
  std::vector<Replicator> replicators;
  const Expr* guard;
  const Expr* end;
  bool is_client;
  bool is_one_case = false;  // the replicators and the guard are that case's
  std::vector<Target> targets;
  const Expr* is_whole = nullptr;  // whether the loops over its array can be skipped this time
  const Expr* shared = nullptr;    // and then the channel end

  const Expr* array() const { return end->as<Subscript>()->array; }
};

// What one select is taken apart into.
struct Plan {
  const Expr* end;       // of the case that is taken
  const Expr* arrived;   // the address of its call, or its notifications
  const Expr* reply;     // the channel end that the call has just come through, or 0
  const Expr* position;  // of that call's end, in its array
  Expressions indices;   // of the case's replicators
  std::vector<Source> sources;
  std::map<std::string, std::size_t> known_sources;
  Statements searches;  // for the calls of select functions
  Statements bodies;
  std::vector<std::variant<Case, std::size_t>> cases;  // an ordinary case, or a source to listen to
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
    Plan plan = take_apart(select);
    Statements items = search(plan);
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
    Plan plan = take_apart(*select);
    for (Source& source : plan.sources) {
      if (program.options.optimize && !select->task && takes_at_once(source) && !source.replicators.empty())
        add_shortcut(source);
    }
    Select result = *select;
    result.again = token(unique("again"));
    result.otherwise = lower(select->otherwise);
    result.only_serves = !select->otherwise && plan.cases.size() == plan.sources.size() &&
                         std::ranges::all_of(plan.sources, takes_at_once);
    result.cases.clear();
    for (const auto& entry : plan.cases) {
      if (const auto* ordinary = std::get_if<Case>(&entry)) {
        result.cases.emplace_back(*ordinary).body = lower(ordinary->body);
      } else {
        listen(plan.sources[std::get<std::size_t>(entry)], plan, result);
      }
    }
    // The bodies go inside the select, so that `break` still leaves it.
    if (!plan.bodies.empty()) {
      plan.bodies.insert(plan.bodies.begin(), {result.cases[0].body, jump("break")});
      result.cases[0].body = block(plan.bodies);
    }
    Statements items{label(result.again)};
    for (const Stmt* item : search(plan)) items.push_back(item);
    items.push_back(stmt(std::move(result)));
    return block(std::move(items));
  }

  // Whether a call that arrives can go straight to its case. Any other is held, for the search to find.
  static bool takes_at_once(const Source& source) {
    return !source.is_client && !source.is_one_case && !source.targets.empty();
  }

  void add_shortcut(Source& source) {
    source.is_whole = name(temporary("whole"));
    source.shared = name(temporary("shared"));
    const Expr*& goes_on = source.replicators[0].condition;
    goes_on = both(unary("!", source.is_whole), goes_on);
  }

  Plan take_apart(const Select& select) {
    const Token* whole = at;
    Plan plan{name(temporary("end")), name(temporary("arrived")), name(temporary("reply")),
              name(temporary("position"))};
    for (const Case& option : select.cases) {
      at = option.at;
      if (option.method()) {
        source_of(option, plan).targets.push_back(add_body(option, plan));
      } else if (const Pieces* pieces = pieces_of(option)) {
        add_select_function(option, *pieces, plan);
      } else {
        plan.cases.emplace_back(option);
      }
    }
    at = whole;
    return plan;
  }

  // The indices are declared afresh for the body, since another case may use their names for something else.
  Target add_body(const Case& option, Plan& plan) {
    while (plan.indices.size() < option.replicators.size()) plan.indices.push_back(name(temporary("index")));
    Statements items;
    for (std::size_t i = 0; i < option.replicators.size(); ++i)
      items.push_back(declare(*option.replicators[i].index, plan.indices[i]));
    // Unoptimised code is quicker if it does not copy a variable.
    const Expr* end = option.method() && option.resource()->variable() ? option.resource() : plan.end;
    Statements inner;
    if (const Method* method = option.method(); method && method->is_notification) {
      const Expr* unseen = word_at(end, layout::connection_unseen);
      inner.push_back(assign(unseen, binary(unseen, "^", code(option))));
    } else if (method) {
      inner = accept_call(*this, option, end, plan.arrived, plan.reply);
    }
    inner.push_back(lower(option.body));
    items.push_back(block(std::move(inner)));
    const Target target{&option, token(unique("take"))};
    plan.bodies.insert(plan.bodies.end(), {label(target.label), block(std::move(items)), jump("break")});
    return target;
  }

  const Stmt* go_to(const Target& target, const Plan& plan, const Stmt* first = nullptr) {
    Statements items{first};
    for (std::size_t i = 0; i < target.option->replicators.size(); ++i)
      items.push_back(assign(plan.indices[i], name(*target.option->replicators[i].index)));
    items.push_back(jump("goto", token(std::string(target.label->text))));
    return block(std::move(items));
  }

  // The caller listens to the ends that it passes, and offers the select function each call that arrives.
  void add_select_function(const Case& option, const Pieces& pieces, Plan& plan) {
    const Stmt* taken = go_to(add_body(option, plan), plan);
    plan.searches.push_back(block({for_each_index(
        option.replicators, when(both(option.guard, redirect(*option.call(), *pieces.serve)), taken))}));
    Case others = option;
    others.action = evaluate(redirect(*option.call(), *pieces.others));
    others.body = taken;
    plan.cases.emplace_back(std::move(others));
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
    source.replicators.push_back(
        {&index, number(0), binary(name(index), "<", length_of(source.end)), unary("++", name(index))});
    source.end = element(source.end, name(index));
  }

  const Expr* length_of(const Expr* array) {
    const Expr* length = bound_of(array);
    if (!array->type->is_nullable) return length;
    return expr(length->type, Conditional{expr(types.signed_int, IsNull{array}), number(0), length});
  }

  // Cases share a source where they can, so that each end is looked at once however many functions it has.
  Source& source_of(const Case& option, Plan& plan) {
    const Expr& end = option.resource()->bare();
    const auto* subscript = end.as<Subscript>();
    const Variable* whole = subscript ? subscript->array->variable() : end.variable();
    const auto index = subscript ? integer_value(*subscript->index) : std::nullopt;
    const bool is_client = option.method()->is_notification;
    const bool is_shared = whole && !whole->type->is(Type::Kind::pointer) && !end.type->is_unsafe_resource;
    const std::string key =
        is_shared ? fmt::format("{} {} {}", whole->id, index.value_or(-1), is_client) : unique("");
    const auto [entry, is_new] = plan.known_sources.try_emplace(key, plan.sources.size());
    if (!is_new) return plan.sources[entry->second];

    Source source{option.at, {}, nullptr, &end, is_client, !is_shared};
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

  const Expr* both(const Expr* first, const Expr* second) {
    return first && second ? binary(first, "&&", second) : first ? first : second;
  }

  const Expr* exists(const Source& source) {
    const bool may_be_null = source.end->type->is_nullable || source.end->type->is_unsafe_resource;
    return both(source.guard, may_be_null ? word(source.end) : nullptr);
  }

  const Expr* code(const Case& option) {
    return number(code_of(*option.call()->function()->interface, *option.method()));
  }

  // Jumps to the body of the first case that takes something that is held.
  Statements search(const Plan& plan) {
    Statements items;
    for (const Expr* each : {plan.end, plan.arrived, plan.reply, plan.position})
      items.push_back(declare(*each->variable()));
    for (const Expr* index : plan.indices) items.push_back(declare(*index->variable()));
    for (const Source& source : plan.sources) {
      if (source.is_whole) items.push_back(check_whole(source));
      if (source.targets.empty()) continue;
      const Expr* end = source.end->variable() ? source.end : plan.end;
      const Expr* held = word_at(end, source.is_client ? layout::connection_unseen : layout::connection_call);
      const Stmt* take =
          source.is_client ? nullptr : sequence({assign(held, number(0)), assign(plan.reply, number(0))});
      const Expr* position = source.replicators.empty() ? nullptr : name(*source.replicators[0].index);
      const Stmt* look =
          block({end == plan.end ? assign(end, word(source.end)) : nullptr,
                 when(binary(plan.arrived, "=", held), try_cases(source, plan, position, take))});
      items.push_back(block({for_each_index(source.replicators, when(exists(source), look))}));
    }
    items.insert(items.end(), plan.searches.begin(), plan.searches.end());
    return items;
  }

  const Stmt* check_whole(const Source& source) {
    const Expr* length = length_of(source.array());
    const Expr* first = element(source.array(), number(0));
    const Expr* is_whole = both(length, binary(word_at(first, layout::connection_sharers), "==", length));
    return sequence(
        {declare(*source.is_whole->variable(), likely(is_whole)),
         declare(*source.shared->variable(), number(0)),
         when(source.is_whole, assign(source.shared, word_at(first, layout::connection_server)))});
  }

  // Runs `take` and jumps to the body, for the first case that can have what has arrived.
  const Stmt* try_cases(const Source& source, const Plan& plan, const Expr* position, const Stmt* take) {
    const Expr* what = source.is_client ? plan.arrived : word_at(plan.arrived, layout::call_method);
    Statements tests;
    for (const Target& target : source.targets) {
      const Stmt* go = go_to(target, plan, take);
      if (!source.is_one_case)
        go = when_case_takes(*this, *target.option, position ? plan.end : nullptr, position, go);
      tests.push_back(when(binary(what, source.is_client ? "&" : "==", code(*target.option)), go));
    }
    return block(std::move(tests));
  }

  // A connection has no channel end if nothing could be sent to it.
  void listen(const Source& source, const Plan& plan, Select& select) {
    const Token* outer = std::exchange(at, source.at);
    const Expr* channel =
        word_at(source.end, source.is_client ? layout::connection_client : layout::connection_server);
    Case option{.at = at, .replicators = source.replicators, .guard = both(exists(source), channel)};
    const Stmt* again = jump("goto", select.again);
    if (!takes_at_once(source)) {
      option.action =
          handler(source.is_client ? "__xc_receive_notification" : "__xc_receive_call", channel, source.end);
      option.body = again;
      select.cases.push_back(option);
      at = outer;
      return;
    }

    const Token* found = token(unique("found"));
    const Expr* position = source.replicators.empty() ? nullptr : plan.position;
    const Stmt* hold = evaluate(runtime("__xc_hold", {plan.arrived, source.end}));
    const Stmt* find_end =
        sequence({assign(plan.end, word_at(plan.arrived, layout::call_connection)),
                  position ? assign(position, word_at(plan.end, layout::connection_index)) : nullptr});
    const Stmt* if_local = block({find_end, when(likely(is_listened_to(source, plan)), jump("goto", found))});
    select.cases.push_back(
        receiving(option, channel, plan,
                  {when(likely(unary("!", binary(plan.arrived, "<<", number(30)))), if_local), hold, again,
                   label(found), try_cases(source, plan, position, nullptr),
                   evaluate(runtime("__xc_hold", {plan.arrived, plan.end})), again}));
    if (source.is_whole) {
      select.cases.push_back(receiving({.at = at, .guard = source.is_whole}, source.shared, plan,
                                       {find_end, jump("goto", found)}));
    }
    at = outer;
  }

  // The case, with the input of a call's first message. From another tile, that is not a multiple of 4.
  Case receiving(Case option, const Expr* channel, const Plan& plan, Statements then) {
    const Type* type = types.add({ChanEnd{.is_streaming = true}});
    option.action = stmt(Transfer{.resource = cast(type, binary(plan.reply, "=", channel)),
                                  .value = plan.arrived,
                                  .type = plan.arrived->type});
    then.insert(then.begin(), assembly("chkct res[%0], 1", {}, {reading(plan.reply)}, {"memory"}));
    option.body = block(std::move(then));
    return option;
  }

  // A channel end may be shared with ends that this select does not have. And the connection's index is only
  // a guess, since the server may have been given a part of an array.
  const Expr* is_listened_to(const Source& source, const Plan& plan) {
    if (source.replicators.empty()) return binary(word(source.end), "==", plan.end);
    return both(binary(plan.position, "<", bound_of(source.array())),
                binary(word(element(source.array(), plan.position)), "==", plan.end));
  }

  const Stmt* handler(const std::string& symbol, const Expr* channel, const Expr* end) {
    const Expr* receive = runtime(symbol, {cast(types.add({ChanEnd{}}), channel), end});
    receive->as<Call>()->function()->is_select_handler = true;
    return evaluate(receive);
  }

  std::map<const Function*, Pieces> pieces_;
};

}  // namespace

void lower_interfaces(Program& program) { InterfaceLowering(program).run(); }

}  // namespace toolchain::xc
