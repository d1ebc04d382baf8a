// Each thread of a par becomes a function, which is given a struct of the variables that it shares with its
// parent. A routine in assembly starts them. The first runs on the thread that met the par, and the others on
// stacks in that routine's frame; their sizes are expressions that only the mapper can work out.
//
//   threads { f(n);  total = 1; }      ->      main__par1(&(struct main__par1){n, &total});
//
//   void main__par1_thread1(struct main__par1 *shared) { int n = shared->n;  f(n); }
//   void main__par1_thread2(struct main__par1 *shared) { int *total = shared->total;  *total = 1; }
//
// The body of a closure gets at the variables around it through the same kind of struct.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"
#include "toolchain/xc/desugar/routines.hpp"
#include "toolchain/xc/desugar/stores.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

// A thread that is just `f();` can start at f.
Function* bare_call(const Stmt& body) {
  const auto* evaluation = body.as<Evaluation>();
  const Call* call = evaluation ? evaluation->expression->as<Call>() : nullptr;
  if (!call || !call->arguments.empty() || call->stack_pragma || evaluation->expression->type->record())
    return nullptr;
  return call->function();
}

struct Substitution : Rewriter {
  using Rewriter::Rewriter;
  std::map<const Variable*, const Expr*> replacements;

  const Expr* rewrite_expression(const Expr& e) override {
    const auto found = replacements.find(e.as<Name>() ? e.variable() : nullptr);
    return found == replacements.end() ? copy(e) : found->second;
  }
};

// A thread must see its parent's changes, and the parent the thread's. Otherwise a copy will do.
bool is_shared_by_address(const Variable& variable, const Variables& changed) {
  const Type& type = *variable.type;
  if ((type.is_resource() && !type.is_unsafe_resource) || type.holds(Kind::chan)) return false;
  return !type.is_scalar() || variable.is_written_in_par || variable.is_address_taken ||
         changed.contains(&variable);
}

// The variable's id, or for either end of a `chan`, the id of the one that the source declares.
int first_end(const Variable& variable) {
  return variable.other_end ? std::min(variable.id, variable.other_end->id) : variable.id;
}

// Gives a thread's body variables of its own, in place of its parent's.
class Capture : public Rewriter {
 public:
  Capture(Program& whole, const Variables& changed) : Rewriter(whole), changed_(changed) {}

  std::map<int, Variable*> own;  // by the id of the parent's
  Variables declared;

 private:
  const Stmt* rewrite_statement(const Stmt& s) override {
    if (const auto* declaration = s.as<Declaration>()) declared.insert(declaration->variable);
    return copy(s);
  }

  const Expr* rewrite_expression(const Expr& e) override {
    const Variable* outer = e.as<Name>() ? e.variable() : nullptr;
    if (!outer || outer->is_static() || declared.contains(outer)) return copy(e);
    const bool by_address = is_shared_by_address(*outer, changed_);
    Variable*& inner = own[outer->id];
    if (!inner)
      inner = &variable(std::string(outer->name->text),
                        by_address ? reference_to(outer->type) : types.decayed(outer->type));
    return by_address ? unary("*", name(*inner)) : name(*inner);
  }

  const Variables& changed_;
};

class Outlining : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  struct Outlined {
    const Thread* thread;  // null for a closure
    Function* function;
    std::map<int, Variable*> own;
  };
  // The struct that one par's threads are given.
  struct Shared {
    Record& record;
    const Type* pointer;
    const Token* at;
    std::vector<Outlined> outlined;
    std::set<int> captured;                  // the ids of the variables that any thread names
    std::map<int, std::size_t> fields;       // by the id of the parent's variable
    std::vector<const Variable*> residents;  // that have moved into the struct, as its first fields
    Variables changed;                       // while closures can be called
  };

  const Stmt* rewrite_statement(const Stmt& s) override {
    if (const auto* form = s.as<Frame>()) return frame(*form);
    if (s.as<Closures>()) return closures(*copy(s));
    if (!s.as<Threads>()) return copy(s);
    const std::vector<Thread>& threads = s.as<Threads>()->threads;
    if (threads.empty()) return sequence({});
    Shared shared = new_routine("par");
    std::vector<std::string> entries;
    for (const Thread& thread : threads)
      entries.push_back(entry_of(thread, shared, "thread", entries.size() + 1));
    program.assembly.push_back(par_routine(shared.record.c_tag, entries, program.options.stack_alignment));
    return call_routine(shared, nullptr);
  }

  const Stmt* frame(const Frame& form) {
    Shared shared = new_routine("frame");
    const Thread inside{form.body};
    const std::string body = entry_of(inside, shared, "body", 1);
    std::vector<std::string> entries;
    for (const Frame::Room& room : form.rooms)
      entries.push_back(room.task ? entry_of(*room.task, shared, "task", entries.size() + 1) : "");
    program.assembly.push_back(frame_routine(shared.record.c_tag, form, body, entries));
    return call_routine(shared, form.records);
  }

  const Stmt* closures(const Stmt& s) {
    const Closures& form = *s.as<Closures>();
    Shared shared = new_routine("variables");
    const Variables addressed = addressed_in(*current->body);
    shared.changed = stored_to_in(s);
    if (program.options.optimize) move_in(s, addressed, shared);
    shared.changed.insert(addressed.begin(), addressed.end());
    for (const Closures::Closure& each : form.closures) {
      Capture capture(program, shared.changed);
      capture.declared = {each.function->parameters.begin(), each.function->parameters.end()};
      capture.lower(each.before);
      each.function->body = capture.lower(with_residents(each.body, each.variables, shared));
      add_outlined({nullptr, each.function, std::move(capture.own)}, shared);
    }
    const Expressions values = lay_out(shared);
    for (std::size_t i = 0; i < form.closures.size(); ++i) {
      const Closures::Closure& each = form.closures[i];
      add_unpacking(shared.outlined[i], shared, cast(shared.pointer, each.variables));
      each.function->body = sequence({each.before, block({each.function->body}), each.after,
                                      each.result ? stmt(Return{{each.result}}) : nullptr});
    }
    at = s.at;
    // With no variables to share, any address but null will do.
    const Expr* address =
        values.empty() ? number(1) : word(unary("&", literal(shared.pointer->base(), values)));
    return block({declare(*form.address, address), with_residents(form.scope, name(*form.address), shared)});
  }

  // A number that the closures change is one load away if it lives in the struct, and two if a pointer does.
  void move_in(const Stmt& closures, const Variables& addressed, Shared& shared) {
    Variables inner;
    for_each_statement(closures, [&](const Stmt& s) {
      if (const auto* declaration = s.as<Declaration>()) inner.insert(declaration->variable);
    });
    for_each_expression(closures, [&](const Expr& e) {
      const Variable* variable = e.as<Name>() ? e.variable() : nullptr;
      if (!variable || !variable->type->is_scalar() || variable->is_static() || variable->is_address_taken ||
          !shared.changed.contains(variable) || addressed.contains(variable) ||
          !inner.insert(variable).second)
        return;
      shared.residents.push_back(variable);
      shared.record.fields.push_back({.type = variable->type});
    });
  }

  const Stmt* with_residents(const Stmt* code, const Expr* address, const Shared& shared) {
    Substitution pass(program);
    for (std::size_t i = 0; i < shared.residents.size(); ++i)
      pass.replacements[shared.residents[i]] = member(unary("*", cast(shared.pointer, address)), i);
    return pass.lower(code);
  }

  Shared new_routine(std::string_view kind) {
    const std::string stem =
        fmt::format("{}__{}", (current->origin ? current->origin : current)->c_name(), kind);
    Record& record = unit.records.emplace_back(Record{.c_tag = stem + std::to_string(++routines_[stem])});
    return {record, types.pointer_to(types.add({RecordType{&record}})), at};
  }

  // Gives the symbol at which the thread starts.
  std::string entry_of(const Thread& thread, Shared& shared, std::string_view kind, std::size_t number) {
    Function* entry = bare_call(*thread.body);
    if (!entry) {
      const std::string symbol = fmt::format("{}_{}{}", shared.record.c_tag, kind, number);
      entry = &outline(thread, symbol, shared);
    }
    keep(*entry);
    return entry->symbol();
  }

  const Stmt* call_routine(Shared& shared, const Expr* records) {
    const Expressions values = lay_out(shared);
    for (const Outlined& each : shared.outlined)
      add_unpacking(each, shared, name(*each.function->parameters[0]));
    at = shared.at;
    Expressions arguments;
    if (!values.empty()) arguments.push_back(unary("&", literal(shared.pointer->base(), values)));
    if (records) arguments = {values.empty() ? number(0) : arguments[0], word(records)};
    Signature signature;
    for (const Expr* argument : arguments) signature.parameters.push_back({nullptr, argument->type});
    return evaluate(call(function(shared.record.c_tag, function_type(types.none, signature)), arguments));
  }

  const Type* entry_type(const Shared& shared) {
    return function_type(types.none, {{{nullptr, shared.pointer}}});
  }

  Function& outline(const Thread& thread, std::string symbol, Shared& shared) {
    at = thread.body->at;
    Function& entry = function(std::move(symbol), entry_type(shared));
    entry.is_static = true;
    entry.parameters = {&variable("__shared", shared.pointer, Variable::Storage::parameter)};
    Capture capture(program, shared.changed);
    entry.body = capture.lower(lower(thread.body));
    add_outlined({&thread, &entry, std::move(capture.own)}, shared);
    return entry;
  }

  void add_outlined(Outlined each, Shared& shared) {
    for (const auto& [id, inner] : each.own) shared.captured.insert(first_end(unit.variables[id]));
    shared.outlined.push_back(std::move(each));
  }

  // Gives the value of each field.
  Expressions lay_out(Shared& shared) {
    Expressions values;
    for (const Variable* resident : shared.residents) values.push_back(name(*resident));
    const auto add = [&](const Variable& outer) {
      shared.fields[outer.id] = values.size();
      values.push_back(is_shared_by_address(outer, shared.changed) ? unary("&", name(outer)) : name(outer));
      shared.record.fields.push_back({outer.name->text, types.decayed(values.back()->type)});
    };
    for (const int id : shared.captured) {
      add(unit.variables[id]);
      if (const Variable* other = unit.variables[id].other_end) add(*other);
    }
    shared.record.lay_out();
    unit.complete_records.push_back(&shared.record);
    return values;
  }

  void add_unpacking(const Outlined& each, const Shared& shared, const Expr* address) {
    at = each.function->name;
    const Expr* all = unary("*", address);
    const auto field = [&](const Variable& outer) { return member(all, shared.fields.at(outer.id)); };
    Statements items;
    for (const auto& [id, inner] : each.own) {
      const Variable& outer = unit.variables[id];
      items.push_back(outer.other_end && each.thread
                          ? unpack_ends(*each.thread, outer, *inner, field(outer), field(*outer.other_end))
                          : declare(*inner, field(outer)));
    }
    items.push_back(block({each.function->body}));
    each.function->body = sequence(std::move(items));
  }

  // The second thread to use a channel sees its two ends the other way round. One that is first for some
  // elements of an array and second for others, like a stage of a pipeline, needs an array of its own.
  const Stmt* unpack_ends(const Thread& thread, const Variable& outer, Variable& inner, const Expr* same,
                          const Expr* swapped) {
    const int channel = first_end(outer);
    const auto first = thread.ends.lower_bound({channel, 0});
    const auto last = thread.ends.lower_bound({channel + 1, 0});
    const auto is_second = [](const auto& entry) { return entry.second == End::second; };
    if (std::none_of(first, last, is_second)) return declare(inner, same);
    if (std::all_of(first, last, is_second)) return declare(inner, swapped);

    inner.type = outer.type;
    Statements items{declare(inner)};
    for (auto entry = first; entry != last; ++entry) {
      const auto end_in = [&](const Expr* array) {
        return element(cast(types.pointer_to(types.unsigned_int), array), number(entry->first.second));
      };
      items.push_back(assign(end_in(name(inner)), end_in(is_second(*entry) ? swapped : same)));
    }
    return sequence(std::move(items));
  }

  std::map<std::string, int> routines_;  // how many have had each stem
};

}  // namespace

void outline_threads(Program& program) { Outlining(program).run(); }

}  // namespace toolchain::xc
