//     getr r4, 1        holds a timer
//     getr r5, 2        holds a timer and a channel end
//     bl g              the peak is those two, and whatever g needs
//     freer res[r4]     holds a channel end, which the function keeps
//     retsp 0
//
// Where paths meet, we go on with the most of each type that any of them holds. A loop counts as one turn.
//
// Every allocation is taken to succeed, since the point of counting is to show that it will. So the ids are
// followed through registers and the frame, and the branch that a null id would take is left out. Otherwise
// `if (!timer) return;` would seem to lose a timer at each call.
#include "isa/analysis/resource_walk.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "isa/analysis/call_graph.hpp"
#include "isa/analysis/data_flow.hpp"
#include "isa/analysis/idioms.hpp"
#include "isa/xcore/effect.hpp"
#include "isa/xcore/table.hpp"

namespace isa {
namespace {

constexpr Word timer_type = 1, channel_end_type = 2, synchroniser_type = 3, thread_type = 4;
constexpr Word synchronised_thread = ~Word{0};  // no `getr` has this type

// No chip has this many of anything, and stopping here keeps a runaway count cheap.
constexpr std::size_t max_held = 256, max_contents = 256;

constexpr Address no_site{1};  // no instruction is at an odd address

// The id that was taken at an address, or the outcome of comparing one with null.
struct Content {
  Address id = no_site;
  bool truth = true;
  bool operator==(const Content&) const = default;
};

struct State {
  std::vector<Held> held;
  std::map<Location, Content> contents;

  std::optional<Content> at(Location location) const {
    const auto found = contents.find(location);
    return found == contents.end() ? std::nullopt : std::optional(found->second);
  }
  std::optional<Content> in(unsigned reg) const { return at(Location::reg(reg)); }

  void put(Location location, std::optional<Content> content) {
    contents.erase(location);
    if (content && (!location.is_slot || contents.size() < max_contents))
      contents.emplace(location, *content);
  }
};

Word total(const std::vector<Held>& held, Resource resource) {
  std::uint64_t sum = 0;
  for (const Held& one : held) sum += one.counts[resource];
  return std::min<std::uint64_t>(sum, INT32_MAX);
}

// Says whether that added anything.
bool add_missing(std::vector<Held>& into, const std::vector<Held>& from) {
  const std::size_t before = into.size();
  std::map<Word, int> spare;  // by type
  for (const Held& held : into) ++spare[held.type];
  for (const Held& held : from) {
    if (--spare[held.type] < 0 && into.size() < max_held) into.push_back(held);
  }
  return into.size() != before;
}

// The outcome of a test for null, such as `if (!a || !b)`. Any other arithmetic makes nothing that we follow.
std::optional<Content> null_test(const Instruction& i, const Step& step, const State& state) {
  const auto b = state.in(i.reg[1]), c = state.in(i.reg[2]);
  const bool compares_with_null =
      (i.op == Op::eqi && i.imm == 0) || (i.op == Op::eq && step.reg[i.reg[2]] == Known::constant(0));
  if (b && compares_with_null) return Content{.truth = !b->truth};
  if (b && c && i.op == Op::or_) return Content{.truth = b->truth || c->truth};
  return std::nullopt;
}

// Follows ids through one instruction's copies, loads and stores.
void move_ids(const Instruction& i, const Step& step, const State& before, State& after) {
  const Effect effect = effect_of(i);
  for (unsigned reg = 0; reg < step.reg.size(); ++reg) {
    if (contains(effect.writes, reg)) after.put(Location::reg(reg), null_test(i, step, before));
  }
  if (effect.assignment && effect.assignment->value.is_copy())
    after.put(Location::reg(effect.assignment->reg), before.in(effect.assignment->value.base));

  const Known address =
      effect.access && effect.access->address ? step.value_of(*effect.access->address) : Known{};
  if (!address.is(Known::Kind::stack)) return;
  for (unsigned word = 0; word < effect.access->bytes / 4; ++word) {
    const Location slot = Location::slot(SignedWord(address.value + 4 * word));
    const unsigned moved =
        word < effect.access->registers.size() ? effect.access->registers[word] : no_register;
    const Location reg = Location::reg(moved);
    if (effect.access->is_store) {
      after.put(slot, before.at(reg));
    } else if (moved != no_register) {
      after.put(reg, before.at(slot));
    }
  }
}

class ResourceWalker {
 public:
  ResourceWalker(CallGraph& graph, const Routine& routine)
      : graph_(graph), routine_(routine), order_(routine.graph.reverse_postorder(routine.entry)) {
    for (const Address pc : order_) ranks_.emplace(pc, ranks_.size());
    for (const Call& call : routine.calls) calls_[call.site] = &call;
    for (const Spawn& spawn : routine.spawns) spawns_[spawn.site] = &spawn;
    usage_.peak[Resource::threads] = 1;
  }

  Usage walk() && {
    // The loop that runs the constructors calls each of them once, and so what they keep adds up.
    for (const Call& call : routine_.calls) {
      if (!graph_.calls_each(call)) continue;
      calls_.erase(call.site);
      for (const FunctionList list : graph_.callees(call).value_or(FunctionLists{})) {
        for (const Address callee : list) make_call({call.site, callee});
      }
    }
    flow_.solve(0, state_, [&](Rank rank, const State& before) { visit(rank, before); });
    return std::move(usage_);
  }

 private:
  using Rank = std::size_t;  // an instruction's place in `order_`

  void visit(Rank rank, const State& before) {
    const Address pc = order_[rank];
    const Step& step = routine_.steps.at(pc);
    const auto tested =
        row(step.instruction.op).flow == Flow::branch ? before.in(step.instruction.reg[0]) : std::nullopt;
    state_ = before;
    graph_.code().for_each_completed(pc,
                                     [&](Address at, const Instruction& i) { execute(at, i, step, before); });

    const auto go_to = [&](Address next) {
      const Rank to = ranks_.at(next);
      flow_.arrive(to, state_, [&](State& there, const State&) { return join_into(there, to <= rank); });
    };
    if (routine_.graph.successors(pc).empty()) leave(pc, step);
    for (const Address next : routine_.graph.own_successors(pc)) {
      if (!tested || next == branch_outcome(pc, step.instruction, tested->truth)) go_to(next);
    }
    const std::span<const Address> cases = routine_.graph.shared_successors(pc);
    if (!cases.empty() && is_news_to_cases(rank)) std::ranges::for_each(cases, go_to);
  }

  // If a function's selects cannot be told apart, each is taken to lead to the cases of them all. Most of
  // them hold nothing that the earlier ones did not, and to leave those out keeps the walk from growing with
  // the square of their number.
  bool is_news_to_cases(Rank rank) {
    const bool follows_on = std::exchange(last_select_, rank) < rank;
    if (follows_on) return join_into(told_to_cases_, false);
    told_to_cases_ = state_;
    return true;
  }

  static Address branch_outcome(Address pc, const Instruction& branch, bool condition) {
    return condition == (branch.op == Op::bt) ? offset_target(pc, branch) : pc + branch.size;
  }

  // What comes round a loop is not added, or the count would never end. The loop is only noted.
  bool join_into(State& there, bool closes_loop) {
    const auto differs = [&](const auto& entry) { return state_.at(entry.first) != entry.second; };
    const bool forgot = std::erase_if(there.contents, differs) > 0;
    if (!closes_loop) return add_missing(there.held, state_.held) || forgot;
    for (const Resource resource : counted_resources) {
      if (total(state_.held, resource) > total(there.held, resource)) repeats(resource);
    }
    return forgot;
  }

  void repeats(Resource resource) {
    for (const Held& held : state_.held) {
      if (held.counts[resource] > 0) usage_.repeats_at[resource] = held.site;
    }
  }

  void execute(Address pc, const Instruction& i, const Step& step, const State& before) {
    if (const auto call = calls_.find(pc); call != calls_.end()) return make_call(*call->second);
    if (const auto spawn = spawns_.find(pc); spawn != spawns_.end()) return start_thread(*spawn->second);
    if (!state_.contents.empty()) move_ids(i, step, before, state_);
    switch (i.op) {
      case Op::getr: return take(pc, i.imm, i.reg[0]);
      case Op::getst: return take(pc, synchronised_thread, i.reg[0]);
      case Op::mjoin: return join_threads();
      case Op::freer: return give_back(step.reg[i.reg[0]], i.reg[0]);
      default: return;
    }
  }

  void take(Address pc, Word type, unsigned reg) {
    Held taken{.type = type, .site = pc, .is_thread = type == thread_type || type == synchronised_thread};
    taken.counts[Resource::threads] = taken.is_thread;
    taken.counts[Resource::timers] = type == timer_type;
    taken.counts[Resource::channel_ends] = type == channel_end_type;
    if (state_.held.size() < max_held) state_.held.push_back(taken);
    state_.put(Location::reg(reg), Content{pc});
    measure();
  }

  // The code belongs to the thread that was taken last or, if threads are taken first and set up after, to
  // the earliest that has none.
  void start_thread(const Spawn& spawn) {
    std::vector<Held>& held = state_.held;
    const auto last = std::find_if(held.rbegin(), held.rend(), [](const Held& one) { return one.is_thread; });
    if (last == held.rend()) return;
    const auto earliest =
        std::ranges::find_if(held, [](const Held& one) { return one.is_thread && !one.function; });
    Held& thread = spawn.is_link || earliest == held.end() ? *last : *earliest;
    if (!spawn.is_link || thread.function) thread.function = job_among(thread.function, spawn.entry);
    for (const Resource resource : counted_resources) {
      Word& count = thread.counts[resource];
      count = std::max(count, graph_.peak(spawn.entry, resource).value_or(0));
    }
    // The peak may have been noted when the thread was taken, before it had any code.
    for (Use& use : usage_.uses[Resource::threads]) {
      if (use.site == thread.site && !use.function) use.function = thread.function;
    }
    inherit_repeats(spawn.entry);
    measure();
  }

  // Of a thread's pc and lr, one is its job and the other a stub that starts or ends it.
  Address job_among(std::optional<Address> first, Address second) {
    return first && graph_.routine(*first).steps.size() >= graph_.routine(second).steps.size() ? *first
                                                                                               : second;
  }

  void inherit_repeats(Address callee) {
    for (const Resource resource : counted_resources) {
      if (const auto site = graph_.repeats_at(callee, resource)) usage_.repeats_at[resource] = site;
      if (graph_.unfinished_in(callee)) repeats(resource);
    }
  }

  // A join ends the threads of the latest synchroniser.
  void join_threads() {
    std::vector<Held>& held = state_.held;
    const auto sync = std::find_if(held.rbegin(), held.rend(),
                                   [](const Held& one) { return one.type == synchroniser_type; });
    held.erase(std::remove_if(sync.base(), held.end(),
                              [](const Held& one) { return one.type == synchronised_thread; }),
               held.end());
  }

  // An id that could not be followed is taken for the latest one: of its type, if that at least is known.
  void give_back(Known known = {}, std::optional<unsigned> reg = {}) {
    std::vector<Held>& held = state_.held;
    const Address id = reg ? state_.in(*reg).value_or(Content{}).id : no_site;
    auto match = std::find_if(held.rbegin(), held.rend(), [&](const Held& one) { return one.site == id; });
    if (match == held.rend()) {
      match = std::find_if(held.rbegin(), held.rend(), [&](const Held& one) {
        return known.is(Known::Kind::resource) ? one.type == known.value : !one.is_thread;
      });
    }
    if (match != held.rend()) {
      std::erase_if(state_.contents, [&](const auto& entry) { return entry.second.id == match->site; });
      held.erase(std::next(match).base());
    } else if (usage_.frees < max_held) {
      ++usage_.frees;
    }
  }

  void make_call(const Call& call) {
    const Usage* effect = nullptr;
    Address keeper{};
    for (const Address callee : graph_.worst_callees(call)) {
      measure(&call, callee);
      inherit_repeats(callee);
      const Usage& inner = graph_.usage(callee);
      if (effect == nullptr || inner.kept.size() > effect->kept.size()) {
        effect = &inner;
        keeper = callee;
      }
    }
    for (unsigned n = 0; effect != nullptr && n < effect->frees; ++n)
      give_back({}, n < xcore_abi.argument_count ? std::optional(n) : std::nullopt);
    std::erase_if(state_.contents, [](const auto& entry) {
      return !entry.first.is_slot && contains(idioms::caller_saved, entry.first.number);
    });
    if (effect == nullptr) return;

    for (const Held& kept : effect->kept) {
      // A function keeps no more than its peak, which the source may have declared to be lower.
      auto counts = kept.counts;
      for (const Resource resource : counted_resources)
        counts[resource] = std::min(counts[resource], graph_.peak(keeper, resource).value_or(0));
      if (state_.held.size() < max_held) state_.held.push_back({kept.type, call.site, keeper, counts});
    }
    if (effect->returns_id) state_.put(Location::reg(0), Content{call.site});
  }

  void measure(const Call* call = nullptr, Address callee = {}) {
    for (const Resource resource : counted_resources) {
      const Word own =
          call != nullptr ? graph_.peak(callee, resource).value_or(0) : resource == Resource::threads;
      const Word sum = std::min<Word>(own + total(state_.held, resource), INT32_MAX);
      if (sum <= usage_.peak[resource]) continue;

      usage_.peak[resource] = sum;
      std::vector<Use>& uses = usage_.uses[resource] = {};
      for (const Held& held : state_.held) {
        if (held.counts[resource] > 0)
          uses.push_back({held.site, held.function, held.is_thread, held.counts[resource]});
      }
      if (call != nullptr && own > 0) uses.push_back({call->site, callee, false, own});
    }
  }

  // A thread that is not joined ends when it likes, so it is not counted against the caller.
  void leave(Address pc, const Step& step) {
    if (step.instruction.op != Op::retsp && !calls_.contains(pc)) return;
    std::vector<Held>& held = state_.held;
    std::erase_if(held, [](const Held& one) { return one.is_thread; });
    const bool gives_id = !held.empty() && state_.in(0) == Content{held.back().site};
    usage_.returns_id = gives_id && (usage_.returns_id || !has_left_);
    has_left_ = true;
    add_missing(usage_.kept, held);
  }

  CallGraph& graph_;
  const Routine& routine_;
  std::vector<Address> order_;  // each instruction after those that lead to it
  std::map<Address, Rank> ranks_;
  std::map<Address, const Call*> calls_;
  std::map<Address, const Spawn*> spawns_;
  DataFlow<Rank, State> flow_;
  State state_;  // after the instruction that is being visited
  State told_to_cases_;
  Rank last_select_ = ~Rank{0};
  bool has_left_ = false;
  Usage usage_;
};

}  // namespace

void walk_resources(CallGraph& graph, const Routine& routine, Usage& result) {
  result = ResourceWalker(graph, routine).walk();
}

}  // namespace isa
