// Blocks as x86-64 code: paying for them, linking them, and the ways in and out.
#include "sim/engine/jit/backend.hpp"

#include <stdexcept>
#include <unordered_map>

#include "sim/engine/jit/x86/instructions.hpp"

namespace sim {
namespace x86 {
namespace {

using asmjit::Label;

constexpr std::array<Gpq, 6> callee_saved{rbx, rbp, r12, r13, r14, r15};

// With those and the return address, this aligns the host's stack for calls.
constexpr std::size_t frame_size = sizeof(Frame) + 8;

int charge(Cost cost) { return static_cast<int>(Activation::charge(cost)); }

// Host code under construction, for a known address.
class Draft : asmjit::ErrorHandler {
 public:
  Draft(const std::uint8_t* base, Word offset) : offset_(offset) {
    code_.init(asmjit::Environment::host(), reinterpret_cast<std::uintptr_t>(base + offset));
    code_.setErrorHandler(this);
    code_.attach(&as);
  }

  Assembler as;

  Word here() const { return offset_ + as.offset(); }
  isa::Bytes bytes() const {
    const asmjit::CodeBuffer& buffer = code_.textSection()->buffer();
    return {buffer.begin(), buffer.end()};
  }

 private:
  void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
    throw std::logic_error(message);
  }

  asmjit::CodeHolder code_;
  Word offset_;
};

class RegionWriter {
 public:
  RegionWriter(const isa::Chip& chip, CodeMap map, Word offset, Watching watching)
      : chip_(chip), map_(map), watching_(watching), draft_(map.base, offset) {}

  Backend::Code write(std::span<const Block> region) {
    Backend::Code code;
    for (const Block& block : region) labels_.emplace(block.entry(), as_.newLabel());
    for (std::size_t i = 0; i < region.size(); ++i) {
      code.entries.push_back(draft_.here());
      write_block(region[i], i + 1 < region.size() ? std::optional(region[i + 1].entry()) : std::nullopt);
    }
    for (const Exit& exit : exits_) write_exit(exit);
    code.bytes = draft_.bytes();
    return code;
  }

 private:
  // Out of line, since it is seldom taken.
  struct Exit {
    Label label;
    CodeLocation location;
    std::optional<int> refund;  // for giving up; otherwise the location may have code by then
    Word number = 0;            // of the slot before which it gives up, if that is counted
  };

  Label exit_to(CodeLocation location, std::optional<int> refund) {
    exits_.push_back({as_.newLabel(), location, refund});
    return exits_.back().label;
  }

  Label label_of(CodeLocation location) {
    const auto found = labels_.find(location);
    return found != labels_.end() ? found->second : exit_to(location, std::nullopt);
  }

  void write_block(const Block& block, std::optional<CodeLocation> laid_out_next) {
    const int price = charge(block.cost);
    as_.bind(labels_.at(block.entry()));
    const Word number = block.steps.front().number;
    if (number != 0) begin_note();
    as_.sub(counter, price);
    as_.js(exit_to(block.entry(), price));
    if (number != 0) count(RunCounts::entered_block, number);
    for (const Block::Step& step : block.steps) {
      if (const auto give_up = translate(as_, chip_, step, watching_)) {
        exits_.push_back({*give_up, step.location, price - charge(step.before), step.number});
      }
    }

    if (block.taken && block.following) {
      const bool if_true = block.steps.back().instruction.op == isa::Op::bt;
      as_.emit(if_true ? Inst::kIdJnz : Inst::kIdJz, label_of(*block.taken));
    }
    const auto onward = block.following ? block.following : block.taken;
    if (onward && onward != laid_out_next) as_.jmp(label_of(*onward));
  }

  // Together these do as `RunCounts::enter_block` or `stop_block`. The first alone has no effect.
  void begin_note() { as_.mov(dword_ptr(log_end, offsetof(UndoLog::Entry, old)), counter); }
  void count(RunCounts::Step step, Word number) {
    as_.mov(rax, qword_ptr_abs(reinterpret_cast<std::uintptr_t>(&watching_.counts->counters)));
    as_.emit(step == RunCounts::entered_block ? Inst::kIdInc : Inst::kIdDec,
             qword_ptr(rax, static_cast<int>(sizeof(std::uint64_t) * number)));
    as_.mov(dword_ptr(log_end, offsetof(UndoLog::Entry, word)), step | number);
    as_.add(log_end, sizeof(UndoLog::Entry));
  }

  void write_exit(const Exit& exit) {
    const Word known = exit.refund ? 0 : map_.offsets[raw(exit.location)];
    as_.bind(exit.label);
    if (exit.refund) as_.add(counter, *exit.refund);
    if (exit.number != 0) {
      begin_note();
      count(RunCounts::stopped_block, exit.number);
    }
    if (known == 0) as_.mov(eax, raw(exit.location));
    if (exit.refund || known != 0) {
      as_.jmp(asmjit::Imm(map_.base + known));
    } else {
      jump_to_location(as_);
    }
  }

  const isa::Chip& chip_;
  CodeMap map_;
  Watching watching_;
  Draft draft_;
  Assembler& as_ = draft_.as;
  std::unordered_map<CodeLocation, Label> labels_;
  std::vector<Exit> exits_;
};

Mem in_activation(Gpq pointer, std::size_t offset) { return ptr(pointer, static_cast<int>(offset)); }

void write_way_out(Assembler& as) {
  as.mov(rcx, in_frame(offsetof(Frame, activation)));
  as.mov(in_activation(rcx, offsetof(Activation, location)), eax);
  as.mov(in_activation(rcx, offsetof(Activation, counter)), counter);
  as.mov(in_activation(rcx, offsetof(Activation, log_end)), log_end);
  as.mov(in_activation(rcx, offsetof(Activation, sp)), stack_index);
  as.mov(rax, in_frame(offsetof(Frame, trail_end)));
  as.mov(in_activation(rcx, offsetof(Activation, trail_end)), rax);
  save_registers(as);
  as.add(rsp, frame_size);
  for (std::size_t i = callee_saved.size(); i-- > 0;) as.pop(callee_saved[i]);
  as.ret();
}

void write_way_in(Assembler& as, CodeMap map) {
  const auto field = [](std::size_t offset) { return in_activation(rdi, offset); };
  const auto keep = [&](std::size_t offset, const Gp& scratch, const asmjit::Operand& value) {
    as.emit(Inst::kIdMov, scratch, value);
    as.mov(in_frame(offset), scratch);
  };
  for (const Gpq& reg : callee_saved) as.push(reg);
  as.sub(rsp, frame_size);
  as.mov(in_frame(offsetof(Frame, activation)), rdi);
  keep(offsetof(Frame, code), rax, asmjit::Imm(map.base));
  keep(offsetof(Frame, offsets), rax, asmjit::Imm(map.offsets));
  keep(offsetof(Frame, trail_end), rax, field(offsetof(Activation, trail_end)));
  static_assert(offsetof(Frame, cp) - offsetof(Frame, lowest_sp) == 12 &&
                offsetof(Activation, cp) - offsetof(Activation, lowest_sp) == 12);
  as.movups(xmm0, field(offsetof(Activation, lowest_sp)));  // all four
  as.movups(in_frame(offsetof(Frame, lowest_sp)), xmm0);

  as.mov(context, field(offsetof(Activation, registers)));
  as.mov(ram, field(offsetof(Activation, ram)));
  as.mov(rights, field(offsetof(Activation, rights)));
  as.mov(log_end, field(offsetof(Activation, log_end)));
  as.mov(counter, field(offsetof(Activation, counter)));
  as.mov(stack_index, field(offsetof(Activation, sp)));
  as.mov(eax, field(offsetof(Activation, location)));
  load_registers(as);
  jump_to_location(as);
}

class X86Backend : public Backend {
 public:
  X86Backend(const isa::Chip& chip, CodeMap map) : chip_(chip), map_(map) {}

  bool can_translate(const isa::Instruction& instruction) const override {
    return x86::can_translate(instruction);
  }

  Code prologue() override {
    Draft draft(map_.base, 0);
    write_way_out(draft.as);
    const Word entry = draft.here();
    write_way_in(draft.as, map_);
    return {draft.bytes(), {entry}};
  }

  Code translate(std::span<const Block> region, Word offset, Watching watching) override {
    return RegionWriter(chip_, map_, offset, watching).write(region);
  }

 private:
  const isa::Chip& chip_;
  CodeMap map_;
};

}  // namespace
}  // namespace x86

std::unique_ptr<Backend> make_backend(const isa::Chip& chip, CodeMap map) {
  if (asmjit::Environment::host().arch() != asmjit::Arch::kX64) return nullptr;
  return std::make_unique<x86::X86Backend>(chip, map);
}

}  // namespace sim
