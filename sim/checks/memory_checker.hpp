// `--check-memory`. Beside every register and every word of memory the checker keeps a *shadow*
// (shadow_value.hpp), and whatever an instruction does to values, it does to their shadows.
//
//     int a[4], x;                              afterwards, the shadow of
//     entsp 6                                   the new frame says "uninitialised"
//     ldaw r0, sp[1]          r0 = a            r0 says "points into `a`": the compiler told us
//     ldaw r0, r0[r2]         r0 = a + i        r0 still says so, however large i is
//     ldw r1, sp[5]           r1 = x            r1 says "uninitialised, from `x`", which is no error yet
//     stw r1, r0[0]           a[i] = x          error if the address is not within `a`
//     bt r1, done             if (x)            error, since a branch depends on r1
//
// Tools for a host put unused bytes round each object and watch those, so they miss an access that jumps over
// them. That would also change the layout and the cycles. Here a pointer remembers its object, wherever it is
// stored or sent, so the distance does not matter. Where we lose track of a pointer, it is not checked.
#pragma once

#include <array>
#include <optional>

#include "isa/analysis/idioms.hpp"
#include "sim/checks/channel_shadow.hpp"
#include "sim/checks/memory_fault.hpp"
#include "sim/engine/escort.hpp"

namespace sim {

class MemoryChecker {
 public:
  MemoryChecker(const TileView& tile, const CallHistory& history);

  // For a slot whose instruction has completed or trapped. Afterwards there may be a `fault`.
  void check(const Slot& slot);

  // Does what `check` does for a slot, if the instruction neither enters nor leaves the allocator.
  void execute(const Executed& executed);
  bool may_enter_allocator(Address pc) const { return objects_.heap.function_at(pc).has_value(); }
  bool may_leave_allocator(unsigned thread, isa::Op op) const {
    return (op == isa::Op::retsp || op == isa::Op::bau) && threads_[thread].allocating;
  }
  std::array<Shadow, 16>& shadows_of(unsigned thread) { return threads_[thread].r; }

  // The host reads or writes the guest's memory, through a pointer that is among the thread's arguments.
  void host_access(unsigned thread, const Slot::Access& access, bool is_text);
  // The host prints the call's first argument, or ends the run with it.
  void host_output(unsigned thread);

  // Something other than an instruction has given a value to memory or to a register.
  void initialise(const Slot::Access& access);
  void initialise_register(unsigned thread, unsigned number) { threads_[thread].r[number] = {}; }

  // The thread has ended, or its registers have been to the other core.
  void forget_registers(unsigned thread) { threads_[thread].r = {}; }

  const std::optional<MemoryFault>& fault() const { return fault_; }
  Objects& objects() { return objects_; }

 private:
  struct ThreadShadow {
    std::array<Shadow, 16> r{};
    std::optional<AllocatorCall> allocating;  // the allocator may do as it likes with the heap
    Block released{};                         // by that call
  };
  // The common instructions pass it to no function that is not inline, so the host can keep it in registers.
  struct Step : Executed {
    std::array<Shadow, 16>& r;

    Shadow& shadow(unsigned operand) const { return r[instruction.reg[operand]]; }
    Word value(unsigned operand) const { return before[instruction.reg[operand]]; }
  };

  static constexpr unsigned frame_pointer = isa::idioms::frame_pointer;

  // memory_instructions.cpp
  void execute_bundle(const Slot& slot);
  void execute_by_table(const Step& step);
  void execute_transfer(const Step& step, const Transfer& transfer);
  void output_to_port(const Step& step);
  void multiply_and_add(const Step& step);
  static void spread_uninitialised(const isa::Instruction& instruction, const Word* before,
                                   std::array<Shadow, 16>& r);
  Shadow partly_unknown_word(Address pc, const isa::Instruction& load, Address address, Word usable);

  // common_instructions.hpp
  void compute(const Step& step, Word uninitialised, const Shadow& result);
  Shadow difference(const Step& step) const;
  Shadow masked(const Step& step) const;
  Shadow address_in_frame(const Step& step);
  Shadow address_from(const Step& step, const Shadow& otherwise);
  Shadow named_by(const Step& step);
  void load(const Step& step, const Shadow& pointer);
  void load_pair(const Step& step, const Shadow& pointer);
  void store(const Step& step, const Shadow& pointer);
  void store_pair(const Step& step, const Shadow& pointer);
  void load_word(const Step& step, unsigned operand, Address address, Word usable);
  void move_sp(const Step& step);
  void require_initialised(const Step& step, const Shadow& value, std::string_view use);
  void branch_on(const Step& step);

  // Gives how many of the access's bytes lie within the object. An aligned load may run past its end.
  Word check_access(unsigned thread, Address pc, const Shadow& pointer, const Slot::Access& access) {
    if (pointer.is_pointer()) {
      const auto [start, bytes, is_alive] = objects_.extent(pointer);
      const std::uint64_t offset = access.address - start;
      if (is_alive && offset + access.size <= bytes) return access.size;
    } else if (pointer.uninitialised == 0) {
      return access.size;
    }
    return judge_access(thread, pc, pointer, access);
  }

  // memory_checker.cpp: the rules.
  Word judge_access(unsigned thread, Address pc, Shadow pointer, Slot::Access access);
  void check_trapped(const Slot& slot);
  void enter_allocator(const Slot& slot, AllocatorCall::Function function);
  void leave_allocator(const Slot& slot);
  void fill_block(const Block& block, Word from);
  void fail(unsigned thread, const MemoryFault& fault);

  const TileView& tile_;
  const CallHistory& history_;
  Objects objects_;
  ShadowMemory<Shadow> memory_;
  ChannelShadow<Shadow> channels_;
  std::array<ThreadShadow, max_threads> threads_{};
  std::optional<MemoryFault> fault_;
};

}  // namespace sim
