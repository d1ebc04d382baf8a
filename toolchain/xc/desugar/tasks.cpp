// A task that has no thread of its own is a coroutine. It keeps its variables on a stack of its own, like a
// thread, and hands the processor back when it reaches its select. So each combinable function f has a second
// form, f__task, which is also told the record that the runtime keeps for it.
//
//   par {                                 frame with a stack for d__task(i) {
//     d(i);    // distributable             threads {
//     c(i);                                   { start d;  c(i); }
//     [[combine]] par {             ->        frame with stacks for x__task() and y__task() {
//       x();                                    run them by turns;
//       y();                                  }
//     }                                     }
//   }                                       stop d;
//                                         }
//
// runtime/xc/tasks.c and groups.c have the rest of the story, and direct_calls.cpp the quick way into a task.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "toolchain/xc/desugar/connections.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

using Task = Placement::Task;

// How many timers the code declares and holds between its inputs.
std::int64_t kept_timers(const Stmt& s) {
  const Variable* variable = s.as<Declaration>() ? s.as<Declaration>()->variable : nullptr;
  const bool keeps = variable && allocates(*variable) && variable->type->holds(Type::Kind::timer) &&
                     !variable->borrows_timers;
  std::int64_t count = keeps ? variable->type->resource_count() : 0;
  for (const Stmt* inner : parts_of(s).statements) count += kept_timers(*inner);
  return count;
}

class TaskPlacement : public Rewriter {
 public:
  explicit TaskPlacement(Program& whole) : Rewriter(whole) {
    for (const Function* each : std::vector(program.functions)) {
      if (each->is_combinable()) add_task_form(*each);
    }
  }

  // Placing one function's tasks reads the bodies of others, so none is replaced until all are done.
  void finish() {
    for (const auto& [whole, body] : bodies_) whole->body = body;
  }

 private:
  void add_task_form(const Function& plain) {
    at = plain.name;
    Function& made =
        variant(plain, "task", {&variable("__task", types.unsigned_int, Variable::Storage::parameter)});
    made.body = plain.body;
    task_forms_[&plain] = &made;
    if (plain.stack_pragma) {
      made.stack_pragma = plain.stack_pragma;
      program.assembly.push_back(
          stack_directive(*plain.stack_pragma, made.symbol(), plain.stack_words + switch_words));
    }
    if (!plain.body) return;
    if (!made.is_static) program.assembly.push_back(fmt::format(".globl {}.kept_timers", made.symbol()));
    program.assembly.push_back(
        fmt::format(".set {}.kept_timers, {}", made.symbol(), kept_timers(*plain.body)));
  }

  void rewrite_function(Function& whole) override {
    const bool is_task_form = task_forms_.contains(whole.origin) && task_forms_[whole.origin] == &whole;
    last_ = is_task_form ? &last_statement(*whole.body) : nullptr;
    placements_.emplace(whole);
    const Stmt* body = lower(whole.body);
    bodies_.emplace_back(&whole, is_task_form ? block({keep_clients(whole), body}) : body);
  }

  // Only the task's own file shows whether it may hand an end to another thread.
  const Stmt* keep_clients(const Function& task) {
    Statements items;
    for (const Variable* parameter : task.parameters) {
      const Type& end = parameter->type->element();
      if (!end.has_role(Role::client) || !keeps_ends(*task.body, *end.interface(), Role::client)) continue;
      Expressions arguments = ends_in(name(*parameter));
      arguments.push_back(name(*task.parameters.back()));
      items.push_back(evaluate(runtime("__xc_keep_clients", std::move(arguments))));
    }
    return sequence(std::move(items));
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    if (const auto* form = s.as<Declaration>(); form && form->variable->type->is_connection()) {
      const bool is_outermost = current->origin && current->origin == unit.tiled_main && depth_ == 0;
      return connector_.declare(*form->variable, placements_->of_declaration(s), is_outermost);
    }
    const Expr* task = &s == last_ ? name(*current->parameters.back()) : task_;
    const bool is_leaf = s.as<Select>() || s.as<Threads>();
    const Expr* outer = std::exchange(task_, is_leaf ? nullptr : task);
    const Stmt* result = s.as<Threads>() ? par(s, &s == last_ ? task : nullptr) : copy(s);
    task_ = outer;
    if (!task || !s.as<Select>()) return result;
    Select select = *result->as<Select>();
    select.task = task;
    return stmt(std::move(select));
  }

  // What is made for one par.
  struct Parts {
    const Placement& placement;
    std::vector<Thread> threads;
    std::map<std::size_t, const Expr*> records;  // of the tasks that have one
    const Expr* parent;                          // the task that the par is the whole of, if any
  };

  const Stmt* par(const Stmt& s, const Expr* parent) {
    ++depth_;
    Parts parts{placements_->of(s), copy(s)->as<Threads>()->threads, {}, parent};
    --depth_;
    std::vector<std::size_t> distributed;
    std::map<int, std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < parts.threads.size(); ++i) {
      const Task& task = parts.placement.tasks[i];
      if (task.is_distributed) distributed.push_back(i);
      if (task.group) groups[*task.group].push_back(i);
    }
    const Variable* records = distributed.empty() ? nullptr : &new_records(distributed, parts);

    std::vector<Thread> threads;
    for (std::size_t i = 0; i < parts.threads.size(); ++i) {
      const Task& task = parts.placement.tasks[i];
      if (task.group && groups[*task.group][0] == i)
        threads.push_back({combined(groups[*task.group], parts)});
      if (task.group || task.is_distributed) continue;
      Thread& thread = threads.emplace_back(parts.threads[i]);
      if (Statements items = start_servers(i, parts); !items.empty()) {
        items.push_back(thread.body);
        thread.body = block(std::move(items));
      }
    }
    const bool is_one_group = threads.size() == 1 && groups.size() == 1;
    const Stmt* running = is_one_group ? threads[0].body : stmt(Threads{std::move(threads)});
    return records ? with_tasks(distributed, *records, parts, {running}) : running;
  }

  const Variable& new_records(const std::vector<std::size_t>& tasks, Parts& parts) {
    const Variable& all =
        temporary("tasks", types.array_of(words(layout::task_words), static_cast<int>(tasks.size())));
    for (std::size_t i = 0; i < tasks.size(); ++i)
      parts.records[tasks[i]] = element(name(all), number(static_cast<int>(i)));
    return all;
  }

  const Stmt* combined(const std::vector<std::size_t>& members, Parts& parts) {
    const Variable& records = new_records(members, parts);
    const Expr* group = name(temporary("group", words(layout::group_words)));
    Statements items{declare(*group->variable()),
                     evaluate(runtime("__xc_new_group", {group, parts.parent ? parts.parent : number(0)}))};
    for (const std::size_t i : members)
      items.push_back(evaluate(runtime("__xc_combine", {group, parts.records[i]})));
    items.push_back(evaluate(runtime(parts.parent ? "__xc_join_group" : "__xc_run_group", {group})));
    return with_tasks(members, records, parts, items);
  }

  // Gives the tasks their stacks for as long as `running` lasts.
  const Stmt* with_tasks(const std::vector<std::size_t>& tasks, const Variable& records, const Parts& parts,
                         const Statements& running) {
    Frame frame{.records = name(records), .takes_turns = !parts.placement.tasks[tasks[0]].is_distributed};
    Statements before;
    Statements after;
    for (const std::size_t i : tasks) {
      const Task& task = parts.placement.tasks[i];
      const Expr* record = parts.records.at(i);
      const Call& call = *parts.threads[i].call();
      Function& callee = *task_forms_.at(call.function());
      before.push_back(
          evaluate(runtime("__xc_new_task", {record, number(task.is_distributed), number(task.needs_lock)})));
      const bool is_direct = task.is_distributed
                                 ? is_called_directly(callee)
                                 : !has_client_ends(callee) && may_have_client_beside(task, parts);
      bind(call, Role::server, record, before, is_direct ? &callee : nullptr, task.needs_lock);
      bind(call, Role::server, number(0), after);
      after.push_back(evaluate(runtime("__xc_delete_task", {record})));

      const Token* outer = std::exchange(at, parts.threads[i].body->at);
      Statements life = start_servers(i, parts);
      bind(call, Role::client, record, life);
      life.push_back(evaluate(redirect(call, callee, {word(record)})));
      bind(call, Role::client, number(0), life);
      if (!task.is_distributed && has_distributed_client(parts))
        life.push_back(evaluate(runtime("__xc_outlast_calls", {record})));
      Frame::Room& room =
          frame.rooms.emplace_back(Frame::Room{parts.threads[i], "", callee.symbol() + ".kept_timers"});
      room.task->body = block(std::move(life));
      at = outer;
    }
    before.insert(before.end(), running.begin(), running.end());
    before.insert(before.end(), after.begin(), after.end());
    frame.body = block(std::move(before));
    return block({declare(records), stmt(std::move(frame))});
  }

  // A distributed task runs up to its select when its client starts. If it has a lock, one client is enough.
  Statements start_servers(std::size_t client, const Parts& parts) {
    Statements items;
    const Expr* own = parts.records.contains(client) ? parts.records.at(client) : number(0);
    for (const auto& [index, record] : parts.records) {
      const Task& task = parts.placement.tasks[index];
      if (task.is_distributed &&
          (task.needs_lock ? *task.clients.begin() == client : task.clients.contains(client)))
        items.push_back(evaluate(runtime("__xc_start_task", {record, own})));
    }
    return items;
  }

  static bool has_distributed_client(const Parts& parts) {
    return std::ranges::any_of(parts.placement.tasks, [](const Task& task) {
      return task.is_distributed && has_client_ends(*task.branch->call()->function());
    });
  }

  // Whether a client of the combined task may be on its thread.
  static bool may_have_client_beside(const Task& server, const Parts& parts) {
    return parts.parent || std::ranges::any_of(server.branch->roles, [&](const auto& end) {
             const Task* client = parts.placement.owner(end.first, Role::client);
             return end.second == Role::server && client && client->group == server.group;
           });
  }

  // The mapper gives a direct call the stack of the most demanding case for that function in the program. So
  // if a chain of direct calls could come back to the same kind of interface, it would see a recursion.
  bool is_called_directly(const Function& task) {
    std::set<const Interface*> served;
    std::vector<const Interface*> used;
    for (const Parameter& each : task.type->signature()->parameters) {
      const Type& end = each.type->element();
      if (end.has_role(Role::server)) served.insert(end.interface());
      if (end.has_role(Role::client)) used.push_back(end.interface());
    }
    std::set<const Interface*> reached;
    for (std::vector<const Interface*> pending = used; !pending.empty();) {
      const Interface* next = pending.back();
      pending.pop_back();
      if (served.contains(next)) return false;
      if (reached.insert(next).second)
        pending.insert(pending.end(), leads_to_[next].begin(), leads_to_[next].end());
    }
    for (const Interface* each : served) leads_to_[each].insert(used.begin(), used.end());
    return true;
  }

  // Tells each end of that role that the call passes which task has it, and where to make direct calls.
  void bind(const Call& call, Role role, const Expr* task, Statements& out, const Function* direct = nullptr,
            bool has_lock = false) {
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Expr* given = call.arguments[i];
      if (!call.signature().parameters[i].type->element().has_role(role) || given->type->is(Type::Kind::null))
        continue;
      Expressions arguments = ends_in(given);
      arguments.push_back(task);
      if (role == Role::server)
        arguments.push_back(direct ? table(direct_calls_symbol(*direct, i, has_lock)) : number(0));
      out.push_back(evaluate(
          runtime(role == Role::server ? "__xc_bind_servers" : "__xc_bind_clients", std::move(arguments))));
    }
  }

  const Expr* table(const std::string& symbol) {
    const Variable*& word = program.direct_tables[symbol];
    if (!word) word = &external(symbol);
    return name(*word);
  }

  // One end or an array of them, as the runtime takes it: an address and a count.
  Expressions ends_in(const Expr* given) {
    if (!given->type->is_array()) return {literal(words(1), {given}), number(1)};
    return {given, binary(bound_of(given), "*", number(given->type->base()->size() / 4))};
  }

  // What handing the processor over adds to the stack of a function whose pragma knows nothing of that.
  static constexpr int switch_words = 16;

  Connector connector_{*this};
  std::optional<Placements> placements_;
  std::map<const Function*, Function*> task_forms_;
  std::map<const Interface*, std::set<const Interface*>> leads_to_;  // by direct calls
  std::vector<std::pair<Function*, const Stmt*>> bodies_;
  const Stmt* last_ = nullptr;  // the loop or the par that a task form ends with
  const Expr* task_ = nullptr;  // inside that, but not inside its selects
  int depth_ = 0;               // of pars
};

}  // namespace

void place_tasks(Program& program) {
  TaskPlacement pass(program);
  pass.run();
  pass.finish();
}

}  // namespace toolchain::xc
