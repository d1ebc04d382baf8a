// How much stack and how many threads, timers and channel ends a function needs, callees included.
//
// A call takes the maximum over the callees, and a `par` the sum over its threads. For the stack the sum
// needs no rule of its own: the children's stacks are part of the parent's frame. The other resources are
// followed from the instruction that takes them to the one that gives them back.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "isa/image/routine.hpp"

namespace isa {

enum class Resource : std::uint8_t { stack_words, threads, timers, channel_ends };

// What the instructions cannot tell. Answering may involve further questions to the graph.
class Hints {
 public:
  virtual ~Hints() = default;

  // Whether the source gives a figure for the function, and that figure if it has a value.
  virtual bool declares(Address /*entry*/, Resource /*resource*/) { return false; }
  virtual std::optional<Word> declared(Address /*entry*/, Resource /*resource*/) { return std::nullopt; }

  // Everything that an indirect call might call, if that is known.
  virtual std::optional<std::vector<Address>> targets(Address /*site*/) { return std::nullopt; }
};

struct StackNeed {
  enum class Reason : std::uint8_t {
    own_frame,  // no callee goes deeper
    callee,     // the call at `site`; with no bound, following these leads to the cause, or round a cycle
    declared,
    grows,         // no bound: sp moves by an unknown amount at `site`
    unknown_call,  // no bound: nothing is known of the targets of the call at `site`
    too_deep,      // no bound: calls nest deeper than `CallGraph::max_nesting`
  };

  std::optional<Word> words;
  Reason reason = Reason::own_frame;
  Word frame = 0;  // the function's own part of `words`
  Address site{};
  Address callee{};
};

class CallGraph {
 public:
  static constexpr unsigned max_nesting = 4000;

  // `start` is the program's entry point, which sets up its own stack.
  CallGraph(const MachineCode& code, Hints& hints, Address start)
      : code_(code), hints_(hints), start_(start) {}

  const Routine& routine(Address entry);
  const StackNeed& stack(Address entry);

  // The peak use of anything. Only the stack can have no bound: recursion adds nothing to the others.
  std::optional<Word> peak(Address entry, Resource resource);

  // What makes up the peak of threads, timers or channel ends.
  struct Use {
    Address site{};
    std::optional<Address> function;  // called or started there; if none, the instruction takes one itself
    bool is_thread = false;
    Word count = 0;
  };
  const std::vector<Use>& uses(Address entry, Resource resource);

  // The functions that a call may reach; nothing if that is not known.
  std::optional<std::vector<Address>> callees(const Call& call);

 private:
  using Counts = std::array<Word, 4>;  // by Resource

  // Something that has been taken and not yet given back.
  struct Held {
    Word type = 0;  // as `getr` takes it
    Address site{};
    std::optional<Address> function;
    Counts counts{};
    bool is_thread = false;
  };

  struct Usage {
    Counts peak{};
    std::array<std::vector<Use>, 4> uses;
    std::vector<Held> kept;  // still held when the function returns
    unsigned frees = 0;      // how many of its caller's resources it gives back
  };

  class ResourceWalk;

  StackNeed derive_stack(Address entry);
  const Usage& usage(Address entry);

  const MachineCode& code_;
  Hints& hints_;
  Address start_;
  unsigned nesting_ = 0;
  std::map<Address, Routine> routines_;
  std::map<Address, StackNeed> stacks_;
  std::map<Address, Usage> usages_;
  std::set<std::pair<Address, Resource>> being_declared_;
};

}  // namespace isa
