// Where the stacks of one tile lie. Nothing on the chip marks the end of a stack, so we go by one rule: a
// stack runs from the word that sp first pointed at, down to the first word that belongs to something else.
//
//     master's frame   | spills          |
//                      | child 2         |  <- its first sp
//                      | child 1         |  <- its first sp, and so where child 2 ends
//     master's callee  | ...             |  <- the master's sp at `msync`, and so where child 1 ends
//                      | free RAM        |
//                      | heap, data      |  <- where the master ends
//
// The children's stacks are *nested* in the master's: they begin inside its frames. A nested stack is not
// where the *enclosing* stack ends, since the master goes on below it.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/inspect/backtrace.hpp"

namespace sim {

struct Overflow;

struct Stack : StackExtent {
  enum class Kind : std::uint8_t {
    home,        // the one that a thread started on
    kernel,      // reached by `kentsp`
    declared,    // by an annotation
    undeclared,  // a thread put sp here without saying why
  };
  enum class Cause : std::uint8_t { declaration, neighbour, suspended, enclosing, room, array, heap, image };

  // The lowest word that the stack may use. sp may be one word lower, since sp[0] is left for a callee.
  struct Limit {
    Address floor{};
    Cause cause = Cause::image;
    const Stack* other = nullptr;  // the neighbour, or the enclosing stack
  };
  struct Enclosing {
    std::uint64_t id = 0;
    Address sp{};  // as it was when the nested stack began
  };

  Kind kind = Kind::home;
  unsigned thread = 0;   // that is on it, or was last
  Address sp{};          // as last seen
  bool in_use = true;    // if not, it might be no stack at all, and so bounds no other
  Address set_up_at{};   // the instruction that started the thread, declared the stack or first moved to it
  std::string name;      // of a declared stack
  std::uint64_t id = 0;  // later stacks have higher ones
  Limit fixed_limit;     // from the image or the declaration
  const isa::ElfSymbol* array = nullptr;  // the variable that it lies in
  std::string room;                       // the piece of that, of the heap or of a frame; see stack_room.hpp
  std::vector<Enclosing> enclosing;
  std::string_view advice;  // from the declaration: how to make it larger

  // A coroutine that has been left with frames on its stack may be waiting, or may have finished: nothing
  // says. So if a later stack grows into it, the report is kept here, and is made only if the coroutine is
  // resumed. A stack that existed while the coroutine still ran cannot be reusing its memory, so that is
  // reported at once.
  bool is_suspended = false;
  std::shared_ptr<Overflow> trespass;
  ThreadView left_as;  // its thread, at the switch to another stack
  Cycle left_at{};
  Cycle there_since{};  // the earliest cycle at which this stack is known to have existed
  // The first frame of a coroutine above this one, which had yet to run at that time.
  Address next_prepared{};

  bool may_slide = false;   // it shares its first sp with another, and may yet move away with `extsp`
  bool overflowed = false;  // and has been reported
  Word words_allowed = 0;   // while measuring: how deep it may go before it is looked at again

  bool has_run_beside(const Stack& other) const {
    return other.kind == Kind::undeclared && left_at > other.there_since;
  }
  bool is_nested_in(const Stack& other) const;
  Word words_down_to(Address lowest) const { return lowest > top ? 0 : (top - lowest) / 4 + 1; }
  std::string title() const;  // "thread 2", "the kernel stack of thread 2", "the stack 'name'"
};

class StackMap {
 public:
  struct Heap {
    Address begin{}, end{};
  };

  // `image` is null for a raw binary. `from_vendor` says that XMOS's tools built it.
  StackMap(const isa::ElfFile* image, Address ram_base, bool from_vendor)
      : image_(image), ram_base_(ram_base), from_vendor_(from_vendor) {}

  // Works out the stack's id, what encloses it and its fixed limit. The `sp` of the others must be up to
  // date.
  Stack& add(Stack stack);
  Stack& declare(Stack stack, Address base);
  void move_top(Stack& stack, Address top) const;
  void remove(const Stack& stack);

  Stack::Limit limit(const Stack& stack) const;

  // Whether sp[0] is at first the next variable, because sp was given the address just past an array.
  bool starts_past_its_array(const Stack& stack) const;

  // The innermost stack with that word between its top and its limit; one that is in use, if so asked.
  Stack* find(Address word, bool only_in_use = true);
  const Stack* find(Address word) const { return const_cast<StackMap*>(this)->find(word); }

  // The coroutine that was last to be left with this sp, if it has not been resumed.
  Stack* suspended_at(Address sp);

  // The first declared stack that has a word at or above the address.
  Stack* declared_from(Address address);

  std::list<Stack>& inferred() { return inferred_; }
  const std::list<Stack>& inferred() const { return inferred_; }
  const std::map<Address, Stack>& declared() const { return declared_; }  // by their top

  Heap heap;
  Word heap_peak = 0;  // in bytes

 private:
  void find_enclosing(Stack& stack, Address lowest);
  const Stack* by_id(std::uint64_t id, Address word) const;

  const isa::ElfFile* image_;
  Address ram_base_;
  bool from_vendor_;
  std::list<Stack> inferred_;
  std::map<Address, Stack> declared_;
  std::uint64_t next_id_ = 1;
};

}  // namespace sim
