// A select is the processor's own events. Each case points its resource's vector at a C label and enables it;
// then `waiteu`, which clang knows as an `asm goto` that can lead to any of those labels.
//
//   select {                          clre
//     case c :> x: A; break;          setv c, case0;  eeu c
//     case ok => p :> y: B; break;    if (ok) { setv p, case1;  eeu p }
//   }                                 waiteu
//                                     case0: c :> x; A; break;
//                                     case1: p :> y; B; break;
//
// One label may serve many resources: those of a replicated case, or of a select function. They are numbered
// as they are enabled, in their environment vectors, and the code at the label walks them again to find the
// one with the event's number. So a select function has two more entry points, f__enable and f__take.
//
// A task that shares its thread does not wait. It has the same two halves, in a loop that asks the runtime
// which of them to run next. runtime/xc/groups.c has the other side.
//
// A port keeps the time that a case gave it, so whichever case wins, the times of the others are cancelled.
// A loop may set its select up only once, which steady_select.hpp explains.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/resources.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"
#include "toolchain/xc/desugar/steady_select.hpp"

namespace toolchain::xc {
namespace {

using Case = Select::Case;

// With a label for each case, each poll of an ordered select lists the labels before it, and each case
// cancels the times of all the others. That is quickest, but it grows with the square of the number of cases.
constexpr std::size_t most_labels = 16;

bool is_numbered(const Case& option) { return !option.resource() || !option.replicators.empty(); }

bool may_set_time(const Case& option) {
  const auto* input = option.action->as<Transfer>();
  return input ? input->time != nullptr : !option.resource();
}

// The two more entry points of a select function.
struct Halves {
  Function* enable;  // returns the next number
  // Returns -1 if the event was one of its own, and otherwise the number less its own count. Given
  // `request_cancel`, which no event has, it cancels the times that `enable` gave to ports.
  Function* take;
  bool may_set_time;
};

// What must be remembered while one select is rewritten.
struct Choice {
  const Expr* number;            // the next to give out, and later that of the event
  const Expr* vector = nullptr;  // if one label serves all the cases, as in a select function or a task
  const Expr* task = nullptr;
  std::vector<const Token*> labels;
  std::vector<const Case*> timed;             // those that may leave a time on a port
  std::map<const Case*, const Expr*> timers;  // that are borrowed
};

class SelectLowering : public Rewriter {
 public:
  explicit SelectLowering(Program& whole) : Rewriter(whole) {
    for (const Function* whole_function : std::vector(program.functions)) {
      if (whole_function->kind == Function::Kind::select) declare_halves(*whole_function);
    }
  }

 private:
  void declare_halves(const Function& select) {
    at = select.name;
    const auto half = [&](std::string_view ending,
                          const std::vector<std::pair<const char*, const Type*>>& more) {
      std::vector<Variable*> parameters;
      for (const auto& [word, type] : more)
        parameters.push_back(&variable(word, type, Variable::Storage::parameter));
      Function& made = variant(select, ending, parameters, types.signed_int);
      Signature signature = *made.type->signature();
      signature.after_bounds = more.size();
      made.type = function_type(types.signed_int, std::move(signature));
      done_.insert(&made);
      return &made;
    };
    const auto* cases = select.body ? &select.body->as<Select>()->cases : nullptr;
    halves_[&select] = {
        half("enable", {{"__vector", types.pointer_to(types.none)}, {"__number", types.signed_int}}),
        half("take", {{"__number", types.signed_int}}),
        !cases || std::any_of(cases->begin(), cases->end(), may_set_time)};
  }

  void rewrite_function(Function& whole) override {
    if (done_.contains(&whole)) return;
    const Stmt* body = std::exchange(whole.body, lower(whole.body));
    if (whole.kind != Function::Kind::select || body->as<Select>()->otherwise) return;
    const Halves& halves = halves_.at(&whole);
    at = body->at;
    define_enable(*halves.enable, *body->as<Select>());
    define_take(*halves.take, *body->as<Select>());
  }

  void define_enable(Function& half, const Select& select) {
    const std::size_t last = half.parameters.size() - 1;
    const Choice choice{name(*half.parameters[last]), name(*half.parameters[last - 1])};
    Statements items;
    for (const Case& option : select.cases) items.push_back(enable(option, choice, false));
    half.body = returning(program, block(std::move(items)), choice.number);
  }

  void define_take(Function& half, const Select& select) {
    const Choice choice{.number = name(*half.parameters.back()), .timed = timed_cases(select)};
    const Stmt* pass_on = stmt(Return{{choice.number}});
    Statements items;
    if (!choice.timed.empty())
      items.push_back(when(binary(choice.number, "==", number(layout::request_cancel)),
                           block({cancel(choice, nullptr), pass_on})));
    items.insert(items.end(), {take_numbered(select, choice), pass_on});
    half.body = returning(program, breakable(std::move(items)), number(-1));
  }

  // Runs the case that has the event's number, if there is one, and then leaves with `break`.
  const Stmt* take_numbered(const Select& select, const Choice& choice) {
    const Token* whole = at;
    Statements items;
    for (const Case& option : select.cases) {
      at = option.at;
      const Token* found = token(unique("found"));
      const Stmt* rest = free_timers(choice, &option);
      items.push_back(
          block({walk(option, choice, found),
                 when(number(0), block({label(found), rest, take(option, choice), jump("break")}))}));
    }
    at = whole;
    return sequence(std::move(items));
  }

  const Stmt* in_task(const Select& select) {
    const Choice choice{.number = name(temporary("select", types.signed_int)),
                        .vector = name(temporary("vector")),
                        .task = select.task,
                        .timed = timed_cases(select)};
    const Token* wait = token(unique("wait"));
    const Token* resumed = token(unique("resumed"));
    const Token* enabling = token(unique("enable"));
    const auto on = [&](int request, Statements items) {
      return when(binary(choice.number, "==", number(request)), block(std::move(items)));
    };
    const Expr* group = name(temporary("group"));
    const Expr* leads = binary(group, "&&", binary(word_at(group, layout::group_leader), "==", select.task));
    const Stmt* start_round =
        block({assembly("clre", {}, {}), assign(word_at(group, layout::group_has_alarm), number(0)),
               assign(word_at(select.task, layout::task_first_number), number(0)), jump("goto", enabling)});
    return breakable(
        {declare(*choice.number->variable()),
         declare(*group->variable(), word_at(select.task, layout::task_root)),
         when(likely(leads), start_round), label(wait),
         assign(choice.number, runtime("__xc_idle", {select.task}, types.signed_int)), label(resumed),
         on(layout::request_call, {jump("goto", select.again)}),
         on(layout::request_enable, {label(enabling), enable_in_task(select, choice), jump("goto", resumed)}),
         on(layout::request_stop, {stmt(Return{})}),
         choice.timed.empty() ? nullptr
                              : on(layout::request_cancel, {cancel(choice, nullptr), jump("goto", wait)}),
         take_numbered(select, choice), select.otherwise ? block({lower(select.otherwise)}) : unreachable()});
  }

  const Stmt* enable_in_task(const Select& select, const Choice& choice) {
    const Expr* task = select.task;
    Statements items{
        declare(*choice.vector->variable(), word_at(word_at(task, layout::task_root), layout::group_vector)),
        assign(choice.number, word_at(task, layout::task_first_number))};
    for (const Case& option : select.cases) items.push_back(enable(option, choice, false));
    if (select.otherwise) {
      items.push_back(when(lower(select.otherwise_guard),
                           evaluate(runtime("__xc_offer_default", {task, choice.number}))));
      items.push_back(evaluate(unary("++", choice.number)));
    }
    if (!choice.timed.empty()) items.push_back(evaluate(runtime("__xc_note_times", {task})));
    if (select.only_serves) items.push_back(assign(word_at(task, layout::task_only_serves), number(1)));
    items.push_back(assign(choice.number, runtime("__xc_enabled", {task, choice.number}, types.signed_int)));
    return block(std::move(items));
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    if (s.as<Loop>() && program.options.optimize) return loop(s);
    if (!s.as<Select>()) return copy(s);
    return s.as<Select>()->task ? in_task(*s.as<Select>()) : on_thread(s);
  }

  const Stmt* loop(const Stmt& s) {
    const std::optional<SteadySelect> steady = steady_select(s);
    if (!steady) return copy(s);
    steady_[steady->select].renewed = steady->renewed;
    const Stmt* rounds = copy(s);
    const Stmt* set_up = block(std::move(steady_.extract(steady->select).mapped().set_up));
    const Loop& form = *rounds->as<Loop>();
    return block({when(form.tests_first ? form.condition : nullptr, set_up), rounds});
  }

  // Moves the statements to before the select's loop, if they can go there, and gives what each round must
  // do.
  Statements hoist(const Select& select, const Choice& choice, Statements set_up) {
    const auto steady = steady_.find(&select);
    if (steady == steady_.end()) return set_up;
    steady->second.set_up = std::move(set_up);
    Statements items{declare(*choice.number->variable())};
    for (const Case& option : select.cases) {
      if (!steady->second.renewed.contains(&option)) continue;
      const Stmt* renew = half_of_input(option, lower(option.resource()), Transfer::Part::before_wait);
      items.push_back(block({for_each_index(option, when(lower(option.guard), renew))}));
    }
    return items;
  }

  const Stmt* on_thread(const Stmt& s) {
    const Select& select = *s.as<Select>();
    Choice choice{.number = name(temporary("select", types.signed_int)), .timed = timed_cases(select)};
    Statements items{assembly("clre", {}, {})};
    if (select.cases.size() > most_labels && (select.is_ordered || !choice.timed.empty())) {
      choice.labels = {token(unique("case"))};
      choice.vector = expr(types.pointer_to(types.none), LabelAddress{choice.labels[0]});
      items.push_back(declare(*choice.number->variable(), number(0)));
    } else if (std::any_of(select.cases.begin(), select.cases.end(), is_numbered)) {
      items.push_back(declare(*choice.number->variable()));
    }
    for (const Case& option : select.cases) {
      if (option.resource() && is_borrowing_timer(*option.resource()))
        choice.timers[&option] = hold_resource(*this, lower(option.resource()), items);
    }
    for (const Case& option : select.cases) {
      if (!choice.vector) choice.labels.push_back(token(unique("case")));
      if (!choice.vector && is_numbered(option)) items.push_back(assign(choice.number, number(0)));
      items.push_back(enable(option, choice, select.is_ordered));
    }
    items = hoist(select, choice, std::move(items));
    if (select.otherwise) {
      const Stmt* last_chance = select.is_ordered ? nullptr : poll(choice);
      items.push_back(when(
          lower(select.otherwise_guard),
          block({last_chance, cancel(choice, nullptr), block({lower(select.otherwise)}), jump("break")})));
    }
    items.insert(items.end(), {jump_to_any("waiteu", choice), unreachable()});
    if (choice.vector) {
      items.insert(items.end(), {label(choice.labels[0]), read_number(choice), cancel_times(choice, nullptr),
                                 take_numbered(select, choice), unreachable()});
      return breakable(std::move(items));
    }
    for (std::size_t i = 0; i < select.cases.size(); ++i) {
      at = select.cases[i].at;
      items.insert(items.end(), {label(token(std::string(choice.labels[i]->text))),
                                 on_event(select.cases[i], choice), jump("break")});
    }
    at = s.at;
    return breakable(std::move(items));
  }

  std::vector<const Case*> timed_cases(const Select& select) const {
    std::vector<const Case*> timed;
    for (const Case& option : select.cases) {
      if (option.resource() ? may_set_time(option) : halves_.at(option.call()->function()).may_set_time)
        timed.push_back(&option);
    }
    return timed;
  }

  const Stmt* jump_to_any(std::string code, const Choice& choice) {
    return stmt(Asm{.text = std::move(code), .labels = choice.labels});
  }

  // Takes an event if one is ready, and otherwise carries on.
  const Stmt* poll(const Choice& choice) { return jump_to_any("setsr 0x1\nclrsr 0x1", choice); }

  const Stmt* for_each_index(const Case& option, const Stmt* body) {
    return Builder::for_each_index(option.replicators, body);
  }

  const Expr* call_half(const Case& option, Function* Halves::* half, const Expressions& more) {
    const Call& form = *lower(option.action->as<Evaluation>()->expression)->as<Call>();
    return redirect(form, *(halves_.at(form.function()).*half), more);
  }

  // The tasks of one thread share a hardware timer, which waits for the earliest of their times.
  static bool shares_timer(const Case& option, const Choice& choice) {
    return choice.task && option.resource() && is_borrowing_timer(*option.resource());
  }

  const Expr* resource_of(const Case& option, const Choice& choice, Statements& out) {
    const auto timer = choice.timers.find(&option);
    return timer != choice.timers.end() ? timer->second : hold_resource(*this, lower(option.resource()), out);
  }

  const Stmt* half_of_input(const Case& option, const Expr* resource, Transfer::Part part) {
    Transfer input = option.action->as<Transfer>()
                         ? *lower(option.action)->as<Transfer>()
                         : Transfer{.clears_condition = !resource->type->is_channel()};
    input.resource = resource;
    input.part = part;
    return stmt(input);
  }

  const Stmt* enable(const Case& option, const Choice& choice, bool is_ordered) {
    const Token* outer = std::exchange(at, option.at);
    const Expr* vector = choice.vector
                             ? choice.vector
                             : expr(types.pointer_to(types.none), LabelAddress{choice.labels.back()});
    const bool counts = option.resource() && (choice.vector || is_numbered(option));
    Statements items;
    if (shares_timer(option, choice)) {
      const Expr* time = option.action->as<Transfer>()->operand;
      items.push_back(
          evaluate(runtime("__xc_wake_at", {choice.task, time ? lower(time) : now(choice), choice.number})));
    } else if (option.resource()) {
      const Expr* resource = resource_of(option, choice, items);
      Operands inputs{reading(resource), {{}, choice.vector ? "r" : "i", vector}};
      if (counts) inputs.push_back(reading(choice.number));
      items.push_back(half_of_input(option, resource, Transfer::Part::before_wait));
      items.push_back(
          assembly(fmt::format("{} r11, %1\nsetv res[%0], r11\n{}eeu res[%0]", choice.vector ? "mov" : "ldap",
                               counts ? "mov r11, %2\nsetev res[%0], r11\n" : ""),
                   {}, inputs, {"r11"}));
    } else {
      items.push_back(assign(choice.number, call_half(option, &Halves::enable, {vector, choice.number})));
    }
    if (is_ordered) items.push_back(poll(choice));
    const Stmt* each = block({when(lower(option.guard), block(std::move(items))),
                              counts ? evaluate(unary("++", choice.number)) : nullptr});
    const Stmt* result = block({for_each_index(option, each)});
    at = outer;
    return result;
  }

  const Expr* now(const Choice& choice) { return runtime("__xc_now", {choice.task}, types.unsigned_int); }

  // XS1 puts the base of RAM in the top half of the environment vector.
  const Stmt* read_number(const Choice& choice) {
    return assembly("get r11, ed\nzext r11, 16\nmov %0, r11", {writing(choice.number)}, {}, {"r11"});
  }

  const Stmt* on_event(const Case& option, const Choice& choice) {
    if (!is_numbered(option)) return block({cancel(choice, &option), take(option, choice)});
    const Token* found = token(unique("found"));
    return block({read_number(choice), cancel(choice, &option), walk(option, choice, found), unreachable(),
                  label(found), take(option, choice)});
  }

  // Counts the number down over the case's resources, and goes to the label if it is one of them. A select
  // function has by then done its part.
  const Stmt* walk(const Case& option, const Choice& choice, const Token* found) {
    const Expr* is_found = binary(unary("--", choice.number, true), "==", number(0));
    if (!option.resource()) {
      is_found = binary(binary(choice.number, "=", call_half(option, &Halves::take, {choice.number})), "<",
                        number(0));
      if (option.guard) is_found = binary(lower(option.guard), "&&", is_found);
    }
    return for_each_index(option, when(is_found, jump("goto", found)));
  }

  // Undoes what the cases that lost have set up.
  const Stmt* cancel(const Choice& choice, const Case* winner) {
    return sequence({free_timers(choice, winner), cancel_times(choice, winner)});
  }

  const Stmt* free_timers(const Choice& choice, const Case* winner) {
    Statements items;
    for (const auto& [option, timer] : choice.timers) {
      if (option != winner) items.push_back(free_resource(*this, timer));
    }
    return sequence(std::move(items));
  }

  // It does no harm to cancel the winner's time, which has come already. So a case that stands for several
  // ports cancels the times of them all.
  const Stmt* cancel_times(const Choice& choice, const Case* winner) {
    Statements items;
    for (const Case* option : choice.timed) {
      if (option == winner && !is_numbered(*option)) continue;
      const Stmt* clear = option->resource()
                              ? on_resource("clrpt res[%0]", lower(option->resource()))
                              : evaluate(call_half(*option, &Halves::take, {number(layout::request_cancel)}));
      items.push_back(block({for_each_index(*option, when(lower(option->guard), clear))}));
    }
    return sequence(std::move(items));
  }

  const Stmt* take(const Case& option, const Choice& choice) {
    Statements items;
    const auto* input = option.action->as<Transfer>();
    const Expr* resource =
        input && !shares_timer(option, choice) ? resource_of(option, choice, items) : nullptr;
    items.insert(items.end(), option.declarations.begin(), option.declarations.end());
    if (resource) {
      items.push_back(half_of_input(option, resource, Transfer::Part::after_wait));
      if (choice.timers.contains(&option)) items.push_back(free_resource(*this, resource));
    } else if (input) {
      if (input->value) items.push_back(assign(lower(input->value), now(choice)));
    } else if (option.resource()) {
      items.push_back(block({lower(option.action)}));
    }
    items.push_back(block({lower(option.body)}));
    return sequence(std::move(items));
  }

  struct Hoisted {
    std::set<const Case*> renewed;
    Statements set_up;
  };

  std::map<const Select*, Hoisted> steady_;  // while its loop is rewritten
  std::map<const Function*, Halves> halves_;
  std::set<const Function*> done_;  // the halves, which are made in their final form
};

}  // namespace

void lower_selects(Program& program) { SelectLowering(program).run(); }

}  // namespace toolchain::xc
