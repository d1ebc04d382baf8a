#include "isa/image/call_graph.hpp"

#include <algorithm>

namespace isa {
namespace {

using Reason = StackNeed::Reason;

constexpr Word timer_type = 1, channel_end_type = 2, synchroniser_type = 3, thread_type = 4;
constexpr std::array counted{Resource::threads, Resource::timers, Resource::channel_ends};

// No chip has this many of anything, and stopping here keeps a runaway count cheap.
constexpr std::size_t max_held = 256;

Word saturated(std::int64_t value) { return std::clamp<std::int64_t>(value, 0, INT32_MAX); }

class Nesting {
 public:
  explicit Nesting(unsigned& level) : level_(++level) {}
  Nesting(const Nesting&) = delete;
  ~Nesting() { --level_; }
  bool too_deep() const { return level_ > CallGraph::max_nesting; }

 private:
  unsigned& level_;
};

}  // namespace

const Routine& CallGraph::routine(Address entry) {
  const auto known = routines_.find(entry);
  if (known != routines_.end()) return known->second;
  const auto has_own_figure = [&](Address to) { return hints_.declares(to, Resource::stack_words); };
  return routines_[entry] = walk_routine(code_, entry, {has_own_figure, entry == start_});
}

std::optional<std::vector<Address>> CallGraph::callees(const Call& call) {
  if (!call.target) return hints_.targets(call.site);
  return code_.is_code(*call.target) ? std::vector{*call.target} : std::vector<Address>{};
}

// While a function is being worked out its entry has no bound, which is just what a call back to it must see.
const StackNeed& CallGraph::stack(Address entry) {
  const auto [place, is_new] = stacks_.try_emplace(entry);
  if (!is_new) return place->second;
  const Nesting nesting(nesting_);
  if (nesting.too_deep()) return place->second = {.reason = Reason::too_deep};
  if (!hints_.declares(entry, Resource::stack_words)) return place->second = derive_stack(entry);
  const auto words = hints_.declared(entry, Resource::stack_words);
  return place->second = {words, Reason::declared, words.value_or(0)};
}

StackNeed CallGraph::derive_stack(Address entry) {
  const Routine& own = routine(entry);
  if (own.grows_at) return {.reason = Reason::grows, .site = *own.grows_at};

  // XMOS's compiler starts a child on the master's own sp, and lets the child move itself out of the way.
  std::vector<Call> calls = own.calls;
  for (const Spawn& spawn : own.spawns) {
    if (spawn.depth && spawn.depth == own.steps.at(spawn.site).depth() && stack(spawn.entry).words) {
      calls.push_back({spawn.site, spawn.entry, spawn.depth});
    }
  }

  StackNeed need{.words = own.own_words, .frame = own.own_words};
  for (const Call& call : calls) {
    if (!call.depth) continue;
    const auto targets = callees(call);
    if (!targets) return {.reason = Reason::unknown_call, .site = call.site};
    for (const Address callee : *targets) {
      const std::optional<Word> inner = stack(callee).words;
      const Word frame = saturated(*call.depth);
      if (!inner) return {std::nullopt, Reason::callee, frame, call.site, callee};
      const Word words = saturated(std::int64_t{*call.depth} + *inner);
      if (words > *need.words) need = {words, Reason::callee, frame, call.site, callee};
    }
  }
  return need;
}

// Follows what a routine holds along its paths. Each instruction is looked at once, with the most that any
// path before it held, so a loop counts as one turn.
class CallGraph::ResourceWalk {
 public:
  ResourceWalk(CallGraph& graph, const Routine& routine) : graph_(graph), routine_(routine) {
    for (const Call& call : routine.calls) calls_[call.site] = &call;
    for (const Spawn& spawn : routine.spawns) spawns_[spawn.site] = &spawn;
    usage_.peak[raw(Resource::threads)] = 1;
  }

  Usage walk() {
    std::map<Address, std::vector<Held>> pending{{routine_.entry, {}}};
    std::set<Address> seen;
    while (!pending.empty()) {
      auto node = pending.extract(pending.begin());
      seen.insert(node.key());
      const Step& step = routine_.steps.at(node.key());
      held_ = std::move(node.mapped());
      execute(node.key(), step);
      if (step.successors.empty()) leave(node.key(), step);
      for (const Address next : step.successors) {
        if (!seen.contains(next) && pending[next].size() < held_.size()) pending[next] = held_;
      }
    }
    return std::move(usage_);
  }

 private:
  void execute(Address pc, const Step& step) {
    const Instruction& i = step.instruction;
    const Known first = step.reg[i.reg[0]];
    if (const auto call = calls_.find(pc); call != calls_.end()) return make_call(*call->second);
    if (const auto spawn = spawns_.find(pc); spawn != spawns_.end()) return start_thread(*spawn->second);
    switch (i.op) {
      case Op::getr: return take(pc, i.imm);
      case Op::getst: return take(pc, synchronised_thread);
      case Op::mjoin: return join();
      case Op::freer:
        return give_back(first.is(Known::Kind::resource) ? std::optional(first.value) : std::nullopt);
      default: return;
    }
  }

  void take(Address pc, Word type) {
    Held taken{.type = type, .site = pc, .is_thread = type == thread_type || type == synchronised_thread};
    taken.counts[raw(Resource::threads)] = taken.is_thread;
    taken.counts[raw(Resource::timers)] = type == timer_type;
    taken.counts[raw(Resource::channel_ends)] = type == channel_end_type;
    if (held_.size() < max_held) held_.push_back(taken);
    measure();
  }

  // The code belongs to the thread that was taken last or, if threads are taken first and set up after, to
  // the earliest that has none.
  void start_thread(const Spawn& spawn) {
    const auto has_no_code = [](const Held& held) { return held.is_thread && !held.function; };
    const auto last =
        std::find_if(held_.rbegin(), held_.rend(), [](const Held& held) { return held.is_thread; });
    if (last == held_.rend()) return;
    const auto earliest = std::ranges::find_if(held_, has_no_code);
    Held& thread = spawn.is_link || earliest == held_.end() ? *last : *earliest;
    if (!spawn.is_link || thread.function) thread.function = more_telling(thread.function, spawn.entry);
    for (const Resource resource : counted) {
      Word& count = thread.counts[raw(resource)];
      count = std::max(count, graph_.peak(spawn.entry, resource).value_or(0));
    }
    measure();
  }

  // Of a thread's pc and lr, one is its job and the other a stub that starts or ends it.
  Address more_telling(std::optional<Address> first, Address second) {
    return first && graph_.routine(*first).steps.size() >= graph_.routine(second).steps.size() ? *first
                                                                                               : second;
  }

  // A join ends the threads of the latest synchroniser.
  void join() {
    const auto sync = std::find_if(held_.rbegin(), held_.rend(),
                                   [](const Held& held) { return held.type == synchroniser_type; });
    held_.erase(std::remove_if(sync.base(), held_.end(),
                               [](const Held& held) { return held.type == synchronised_thread; }),
                held_.end());
  }

  // An id that has been through memory has no known type, and is taken for the latest one.
  void give_back(std::optional<Word> type) {
    const auto match = std::find_if(held_.rbegin(), held_.rend(), [&](const Held& held) {
      return type ? held.type == *type : !held.is_thread;
    });
    if (match != held_.rend()) {
      held_.erase(std::next(match).base());
    } else if (usage_.frees < max_held) {
      ++usage_.frees;
    }
  }

  void make_call(const Call& call) {
    const Usage* effect = nullptr;
    Address keeper{};
    for (const Address callee : graph_.callees(call).value_or(std::vector<Address>{})) {
      measure(&call, callee);
      const Usage& inner = graph_.usage(callee);
      if (effect == nullptr || inner.kept.size() > effect->kept.size()) {
        effect = &inner;
        keeper = callee;
      }
    }
    if (effect == nullptr) return;
    for (unsigned n = effect->frees; n > 0; --n) give_back(std::nullopt);
    for (const Held& kept : effect->kept) {
      // A function keeps no more than its peak, which the source may have declared to be lower.
      Counts counts = kept.counts;
      for (const Resource resource : counted)
        counts[raw(resource)] = std::min(counts[raw(resource)], graph_.peak(keeper, resource).value_or(0));
      if (held_.size() < max_held) held_.push_back({kept.type, call.site, keeper, counts});
    }
  }

  void measure(const Call* call = nullptr, Address callee = {}) {
    for (const Resource resource : counted) {
      const unsigned index = raw(resource);
      const Word own =
          call != nullptr ? graph_.peak(callee, resource).value_or(0) : resource == Resource::threads;
      std::int64_t total = own;
      for (const Held& held : held_) total += held.counts[index];
      if (saturated(total) <= usage_.peak[index]) continue;

      usage_.peak[index] = saturated(total);
      std::vector<Use>& uses = usage_.uses[index] = {};
      for (const Held& held : held_) {
        if (held.counts[index] > 0)
          uses.push_back({held.site, held.function, held.is_thread, held.counts[index]});
      }
      if (call != nullptr && own > 0) uses.push_back({call->site, callee, false, own});
    }
  }

  // A thread that is not joined ends when it likes, so it is not counted against the caller.
  void leave(Address pc, const Step& step) {
    if (step.instruction.op != Op::retsp && !calls_.contains(pc)) return;
    std::erase_if(held_, [](const Held& held) { return held.is_thread; });
    if (held_.size() > usage_.kept.size()) usage_.kept = held_;
  }

  static constexpr Word synchronised_thread = ~Word{0};  // no `getr` has this type

  CallGraph& graph_;
  const Routine& routine_;
  std::map<Address, const Call*> calls_;
  std::map<Address, const Spawn*> spawns_;
  std::vector<Held> held_;
  Usage usage_;
};

const CallGraph::Usage& CallGraph::usage(Address entry) {
  const auto [place, is_new] = usages_.try_emplace(entry);
  const Nesting nesting(nesting_);
  if (is_new && !nesting.too_deep()) place->second = ResourceWalk(*this, routine(entry)).walk();
  return place->second;
}

std::optional<Word> CallGraph::peak(Address entry, Resource resource) {
  if (resource == Resource::stack_words) return stack(entry).words;
  if (!hints_.declares(entry, resource)) return usage(entry).peak[raw(resource)];
  const Nesting nesting(nesting_);
  if (nesting.too_deep() || !being_declared_.emplace(entry, resource).second) return 0;
  const std::optional<Word> figure = hints_.declared(entry, resource);
  being_declared_.erase({entry, resource});
  return figure.value_or(0);
}

const std::vector<CallGraph::Use>& CallGraph::uses(Address entry, Resource resource) {
  return usage(entry).uses[raw(resource)];
}

}  // namespace isa
