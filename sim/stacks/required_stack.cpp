#include "sim/stacks/required_stack.hpp"

#include <algorithm>

#include "isa/analysis/idioms.hpp"
#include "isa/xcore/table.hpp"
#include "sim/inspect/run_alone.hpp"
#include "sim/stacks/sp_move.hpp"

namespace sim {
namespace {

constexpr std::uint64_t most_cycles = 8'000'000;

class DepthObserver : public SlotObserver {
 public:
  DepthObserver(const TileView& view, unsigned thread, Address top, Address floor)
      : view_(view), thread_(thread), top_(top), floor_(floor), lowest_(view.thread(thread).sp() + 4) {}

  Word words() const { return (top_ + 4 - lowest_) / 4; }

  bool on_slot(const Tile& tile, const Slot& slot) override {
    if (slot.isa != Isa::xcore) return true;  // that core is running another thread
    const Address sp{tile.threads[thread_].r[Context::sp]};
    is_sure_ = is_sure_ && slot.thread == thread_ && stands_alone(tile, slot) && sp <= top_ &&
               (raw(sp) == slot.before[Context::sp] || classify_sp_move(view_, slot.pc) != SpMove::jump);
    if (!is_sure_) return false;
    const bool uses_sp0 = slot.access && slot.access->is_store && slot.access->address == sp;
    lowest_ = std::min(lowest_, uses_sp0 ? sp : sp + 4);
    return true;
  }

 private:
  bool is_trampled(Address address) const { return lowest_ <= address && address < floor_; }

  // Whether the slot owes nothing to other threads, nor to what the stack has written over.
  bool stands_alone(const Tile& tile, const Slot& slot) const {
    if (slot.kind == Slot::Kind::fetch_no_op) return true;
    const isa::Instruction& i = slot.instruction;
    const isa::Unit unit = isa::row(i.op).unit;
    if (slot.kind != Slot::Kind::instruction)
      return slot.kind == Slot::Kind::paused && unit == isa::Unit::divider;
    if (unit == isa::Unit::resource || unit == isa::Unit::system || slot.pc == tile.host_call_entry())
      return false;
    if (is_trampled(slot.pc)) return false;
    if (!slot.access || !is_trampled(slot.access->address)) return true;
    // Below the floor, whatever lies in a frame is the thread's own; a global or the heap is lost.
    const Address word = slot.access->address;
    const isa::ElfFile* elf = view_.program().elf();
    const bool by_name = i.op == isa::Op::ldwdp || i.op == isa::Op::stwdp || i.op == isa::Op::ldwcp;
    return !by_name && raw(word) >= slot.before[Context::sp] &&
           (is_frame_access(slot) || (elf && !elf->section_at(word)));
  }

  static bool is_frame_access(const Slot& slot) {
    using isa::idioms::frame_pointer;
    const isa::Instruction& i = slot.instruction;
    return isa::row(i.op).stack != isa::StackEffect::none || i.op == isa::Op::ldwsp ||
           i.op == isa::Op::stwsp || i.reg[1] == frame_pointer;
  }

  const TileView& view_;
  unsigned thread_;
  Address top_, floor_, lowest_;
  bool is_sure_ = true;
};

}  // namespace

RequiredStack required_stack(const TileView& tile, unsigned thread, Address top, Address floor) {
  const ThreadView view = tile.thread(thread);
  // The rules above for what is sure are written for XCore's instructions.
  if (view.isa != isa::Isa::xcore || !tile.memory().contains(view.sp())) return {0, view.sp()};
  DepthObserver observer(tile, thread, top, floor);
  const Registers last = run_alone(tile, thread, observer, most_cycles);
  return {observer.words(), Address{last.r[Context::sp]}};
}

}  // namespace sim
