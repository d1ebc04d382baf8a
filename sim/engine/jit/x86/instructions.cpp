#include "sim/engine/jit/x86/instructions.hpp"

#include "isa/xcore/bundle.hpp"
#include "sim/core/fetch.hpp"
#include "sim/engine/ahead/ownership.hpp"
#include "sim/engine/jit/x86/arithmetic.hpp"
#include "sim/engine/jit/x86/floats.hpp"
#include "sim/engine/jit/x86/vectors.hpp"
#include "sim/engine/jit/x86/writer.hpp"

namespace sim::x86 {
namespace {

using isa::Op;

// A word of RAM: the value of a host register plus a constant is its index.
struct WordIndex {
  Gpq base;
  int offset = 0;

  WordIndex following() const { return {base, offset + 1}; }
};

// Whether the core's own case can be called for it from compiled code, which has sp in a form of its own and
// does not keep pc up to date.
bool uses_only_plain_registers(const isa::Instruction& i) {
  const isa::Row& row = isa::row(i.op);
  const bool uses_sp = ((used_registers(i) | changed_registers(i)) >> Registers::sp & 1) != 0;
  return row.kind == isa::Class::arithmetic && !uses_sp && row.immediate != isa::OperandKind::offset;
}

// Whether a bundle does the same if its first lane runs after its second, so that no result need be held
// back.
bool can_go_last(const isa::Instruction& first, const isa::Instruction& second) {
  return uses_only_plain_registers(first) && row(second.op).flow == isa::Flow::next &&
         (changed_registers(second) & (used_registers(first) | changed_registers(first))) == 0;
}

class Translator : Writer {
 public:
  Translator(Assembler& as, const isa::Chip& chip, const Block::Step& step, Watching watching)
      : Writer(as),
        chip_(chip),
        step_(step),
        watching_(watching),
        is_dual_(CodeLocations(chip).is_dual(step.location)) {}

  std::optional<asmjit::Label> translate() {
    const bool first_goes_last = step_.beside && can_go_last(*step_.beside, step_.instruction);
    if (step_.beside && !first_goes_last) hold_result_of(*step_.beside);
    translate(step_.instruction);
    if (first_goes_last) translate(*step_.beside);
    release_result();
    if (step_.lists_jump && !has_jumped_) list_jump(destination(Address{}));
    if (step_.note != 0 && !has_jumped_) leave_mark(destination(step_.next));
    return give_up_;
  }

 private:
  void translate(const isa::Instruction& i) {
    const unsigned a = i.reg[0], b = i.reg[1], c = i.reg[2], d = i.reg[3];
    const Word u = i.imm, next = raw(step_.next), link = next + is_dual_, offset_shift = is_dual_ ? 2 : 1;
    switch (i.op) {
      case Op::ldawsp: return a == Context::sp ? move_sp(displacement(u)) : stack_address(a, u);
      case Op::ldap: return set(a, immediate(next + (u << offset_shift)));

      case Op::ldw: return load_word(a, word_at(indexed(b, c, 2, -ram_base())));
      case Op::ldwi: return load_word(a, word_at(offset_in_ram(b, 4 * u)));
      case Op::ldwdp: return load_word(a, pool_word(offsetof(Frame, dp), u));
      case Op::ldwsp: return a == Context::lr ? restore_lr(stack_word(u)) : load_word(a, stack_word(u));
      case Op::ldwcp: return load_word(a, pool_word(offsetof(Frame, cp), u));
      case Op::ld16s: return load_part(Inst::kIdMovsx, a, b, c, 2);
      case Op::ld8u: return load_part(Inst::kIdMovzx, a, b, c, 1);
      case Op::stw: return store_word(a, word_at(indexed(b, c, 2, -ram_base())));
      case Op::stwi: return store_word(a, word_at(offset_in_ram(b, 4 * u)));
      case Op::stwdp: return store_word(a, pool_word(offsetof(Frame, dp), u));
      case Op::stwsp: return a == Context::lr ? save_lr(stack_word(u)) : store_word(a, stack_word(u));
      case Op::st16: return store_part(a, b, c, 2);
      case Op::st8: return store_part(a, b, c, 1);
      case Op::ldd: return load_pair(a, b, pair_at(indexed(c, d, 3, -ram_base())));
      case Op::lddi: return load_pair(a, b, pair_at(offset_in_ram(c, 8 * u)));
      case Op::lddsp: return load_pair(a, b, stack_pair(u));
      case Op::std_: return store_pair(a, b, pair_at(indexed(c, d, 3, -ram_base())));
      case Op::stdi: return store_pair(a, b, pair_at(offset_in_ram(c, 8 * u)));
      case Op::stdsp: return store_pair(a, b, stack_pair(u));

      case Op::bu: return;
      case Op::bt:
      case Op::bf: return test(a);
      case Op::bau: check_target(offset_in_ram(a, 0)); return jump();
      case Op::bru:
        as_.lea(
            eax,
            ptr(0, in_register(a, eax).r64(), offset_shift).cloneAdjusted(displacement(next - ram_base())));
        check_target(eax);
        return jump();
      case Op::bl: return set(Context::lr, immediate(link));
      case Op::bla:
        check_target(offset_in_ram(a, 0));
        set(Context::lr, immediate(link));
        return jump();
      case Op::entsp:
      case Op::dualentsp: return enter(u);
      case Op::retsp: return leave(u);
      case Op::extsp: return move_sp(-displacement(u));
      case Op::setsp: return set_sp(a);

      case Op::ecallt:
        test(a);
        as_.jnz(give_up());
        return;
      case Op::ecallf:
        test(a);
        as_.jz(give_up());
        return;
      default:
        if (uses_only_plain_registers(i)) return translate_arithmetic(as_, i);
        if (row(i.op).kind == isa::Class::floating) return translate_float(as_, i, give_up());
        if (row(i.op).kind == isa::Class::vector) return translate_vector(as_, chip_, i, give_up());
        as_.jmp(give_up());  // the interpreter has a case for everything
    }
  }

  Word ram_base() const { return raw(chip_.ram_base); }

  asmjit::Label give_up() {
    if (!give_up_) give_up_ = as_.newLabel();
    return *give_up_;
  }

  // Bundles, as in `side_by_side`. The result of the first lane waits in the frame until the second is sure.

  void hold_result_of(const isa::Instruction& first) {
    const unsigned changed = isa::changed_registers(first);
    if (changed == 0) return translate(first);
    const unsigned r = std::countr_zero(changed);
    as_.mov(held(), in_register(r, eax));
    translate(first);
    as_.mov(ecx, held());
    as_.mov(held(), in_register(r, eax));
    set(r, ecx);
    held_register_ = r;
  }
  // Leaves eax and the flags alone.
  void release_result() {
    if (!held_register_) return;
    as_.mov(ecx, held());
    set(*held_register_, ecx);
    held_register_.reset();
  }
  static Mem held() { return in_frame(offsetof(Frame, held)); }

  // Memory

  Gpd offset_in_ram(unsigned r, Word bytes) {
    as_.lea(eax, ptr(in_register(r, eax).r64(), displacement(bytes - ram_base())));
    return eax;
  }
  // Turns a byte offset into the index of an item of `size` bytes. Rotating puts any misalignment in the top
  // bits, so one comparison checks that and the range.
  void check_index(Gpd offset, unsigned size) {
    if (size > 1) as_.ror(offset, std::countr_zero(size));
    as_.cmp(offset, chip_.ram_size / size);
    as_.jae(give_up());
  }
  WordIndex word_at(Gpd offset) {
    check_index(offset, 4);
    return {offset.r64()};
  }
  static WordIndex stack_word(Word words) { return {stack_index.r64(), displacement(words)}; }
  WordIndex pool_word(std::size_t pointer, Word words) {
    as_.mov(eax, in_frame(pointer));
    return {rax, displacement(words)};
  }
  Mem owned(WordIndex word, Ownership::Right right) {
    as_.test(byte_ptr(rights, word.base, 0, word.offset), right);
    as_.jz(give_up());
    return dword_ptr(ram, word.base, 2, 4 * word.offset);
  }
  Mem tag_of(WordIndex word) const {
    return byte_ptr(ram, word.base, 0, displacement(chip_.ram_size) + word.offset);
  }
  // Clobbers ecx, unless the index is in it.
  Mem writable(WordIndex word, WordTag tag = untagged) {
    if (!watching_.tags_returns) return owned(word, Ownership::write);
    // A word at a long offset may lie so far past the end of RAM that it has no tag, so the right comes
    // first.
    if (word.base == rcx || word.offset >= displacement(Memory::tag_margin)) {
      const Mem memory = owned(word, Ownership::write);
      as_.cmp(tag_of(word), tag);
      as_.jne(give_up());
      return memory;
    }
    // One branch tests both. Taken as signed, only `writable` is greater than any tag, and only than
    // `untagged`. And no other holding has a bit in common with a tag.
    static_assert(untagged == 0 && int{saved_return} == Ownership::writable && overwritten_return == 2);
    as_.movzx(ecx, byte_ptr(rights, word.base, 0, word.offset));
    if (tag == untagged) {
      as_.cmp(cl, tag_of(word));
      as_.jle(give_up());
    } else {
      as_.test(tag_of(word), cl);
      as_.jz(give_up());
    }
    return dword_ptr(ram, word.base, 2, 4 * word.offset);
  }
  // Clobbers ecx last, so the index may be in it.
  Mem owned_and_logged(WordIndex word) {
    const Mem memory = writable(word);
    if (word.offset != 0) as_.lea(ecx, ptr(word.base, word.offset));
    as_.mov(dword_ptr(log_end, offsetof(UndoLog::Entry, word)), word.offset != 0 ? ecx : word.base.r32());
    as_.mov(ecx, memory);
    as_.mov(dword_ptr(log_end, offsetof(UndoLog::Entry, old)), ecx);
    as_.add(log_end, sizeof(UndoLog::Entry));
    return memory;
  }

  void load_word(unsigned a, WordIndex word) {
    as_.mov(result_register(a), owned(word, Ownership::read));
    set(a, result_register(a));
  }
  void store_word(unsigned a, WordIndex word) {
    const Mem memory = owned_and_logged(word);
    as_.mov(memory, in_register(a, ecx));
  }

  void save_lr(WordIndex word) {
    store_word(Context::lr, word);
    if (watching_.tags_returns) as_.mov(tag_of(word), saved_return);
  }
  // A return address that has no tag is rare, and is left to the interpreter.
  Mem saved_lr(WordIndex word) {
    return watching_.tags_returns ? writable(word, saved_return) : owned(word, Ownership::read);
  }
  // The address is in ecx. Leaves eax alone.
  void take_lr(WordIndex word) {
    set(Context::lr, ecx);
    if (!watching_.tags_returns) return;
    as_.lea(ecx, ptr(word.base, word.offset + (saved_return << UndoLog::Entry::tag_shift)));
    as_.mov(dword_ptr(log_end, offsetof(UndoLog::Entry, word)), ecx);
    as_.add(log_end, sizeof(UndoLog::Entry));
    as_.mov(tag_of(word), untagged);
  }
  void restore_lr(WordIndex word) {
    as_.mov(ecx, saved_lr(word));
    take_lr(word);
  }

  // A double word, named by the lower of its words.
  WordIndex pair_at(Gpd offset) {
    check_index(offset, 8);
    as_.add(offset, offset);
    return {offset.r64()};
  }
  WordIndex stack_pair(Word pairs) {
    as_.test(stack_index, 1);
    as_.jnz(give_up());
    return stack_word(2 * pairs);
  }
  void load_pair(unsigned a, unsigned b, WordIndex low) {
    owned(low.following(), Ownership::read);
    Mem memory = owned(low, Ownership::read);
    memory.setSize(8);
    as_.mov(rax, memory);
    set_pair(a, b);
  }
  void store_pair(unsigned a, unsigned b, WordIndex low) {
    writable(low.following());
    store_word(b, low);
    store_word(a, low.following());
  }

  // A byte or a halfword. Leaves the index of its word in ecx.
  Mem part_at(unsigned b, unsigned c, unsigned size) {
    const unsigned shift = std::countr_zero(size);
    check_index(indexed(b, c, shift, -ram_base()), size);
    as_.mov(ecx, eax);
    as_.shr(ecx, 2 - shift);
    return ptr(ram, rax, shift, 0, size);
  }
  void load_part(InstId extension, unsigned a, unsigned b, unsigned c, unsigned size) {
    const Mem memory = part_at(b, c, size);
    owned({rcx}, Ownership::read);
    as_.emit(extension, result_register(a), memory);
    set(a, result_register(a));
  }
  void store_part(unsigned a, unsigned b, unsigned c, unsigned size) {
    const Mem memory = part_at(b, c, size);
    owned_and_logged({rcx});
    const Gpd value = in_register(a, ecx);
    size == 1 ? as_.mov(memory, value.r8()) : as_.mov(memory, value.r16());
  }

  // The stack and indirect branches

  void stack_address(unsigned a, Word words) {
    check_sp_after(0);
    as_.lea(result_register(a),
            ptr(0, stack_index.r64(), 2).cloneAdjusted(displacement(ram_base() + 4 * words)));
    set(a, result_register(a));
  }
  // Leaves the new index in eax.
  void check_sp_after(int words) {
    as_.lea(eax, ptr(stack_index.r64(), words));
    as_.cmp(eax, in_frame(words < 0 ? offsetof(Frame, lowest_sp) : offsetof(Frame, highest_sp)));
    words < 0 ? as_.jl(give_up()) : as_.jg(give_up());
  }
  void move_sp(int words) {
    check_sp_after(words);
    as_.mov(stack_index, eax);
  }
  void set_sp(unsigned a) {
    as_.ror(offset_in_ram(a, 0), 2);
    as_.cmp(eax, in_frame(offsetof(Frame, lowest_sp)));
    as_.jl(give_up());
    as_.cmp(eax, in_frame(offsetof(Frame, highest_sp)));
    as_.jg(give_up());
    as_.mov(stack_index, eax);
  }
  void enter(Word words) {
    if (words == 0) return;
    check_sp_after(-displacement(words));
    save_lr(stack_word(0));
    as_.mov(stack_index, eax);
  }
  void leave(Word words) {
    // On XS2 bit 0 of the address is the caller's issue mode, and goes into the location as it stands.
    const unsigned alignment = chip_.dual_issue ? 1 : 2;
    if (words == 0) {
      check_index(offset_in_ram(Context::lr, 0), alignment);
    } else {
      check_sp_after(displacement(words));
      as_.mov(ecx, saved_lr(stack_word(words)));
      as_.lea(eax, ptr(rcx, displacement(-ram_base())));
      check_index(eax, alignment);
      take_lr(stack_word(words));
      as_.add(stack_index, words);
    }
    jump(CodeLocations(chip_).shift() - (alignment == 1), false);
  }
  void check_target(Gpd offset) { check_index(offset, 2); }
  // To the halfword whose index is in eax.
  void jump() { jump(CodeLocations(chip_).shift(), is_dual_); }
  void jump(unsigned shift, bool dual) {
    release_result();
    has_jumped_ = true;
    if (step_.note != 0 || step_.lists_jump) {
      const bool counts_bytes = shift != CodeLocations(chip_).shift();
      as_.movd(xmm0, eax);
      as_.lea(eax, ptr(0, rax, counts_bytes ? 0 : 1).cloneAdjusted(displacement(ram_base())));
      if (counts_bytes) as_.and_(eax, ~1);
      if (step_.lists_jump) list_jump(eax);
      if (step_.note != 0) leave_mark(eax);
      as_.movd(eax, xmm0);
    }
    as_.shl(eax, shift);
    const CodeLocation state =
        CodeLocations(chip_).at(chip_.ram_base, buffered_after_jump(step_.fetch), dual);
    if (raw(state) != 0) as_.or_(eax, raw(state));
    jump_to_location(as_);
  }

  // Of an instruction that has no `jump`. A conditional branch has set the flags, and nothing changes them
  // between here and the end of the block.
  Operand destination(Address if_not_taken) {
    const isa::Op op = step_.instruction.op;
    if (isa::row(op).flow != isa::Flow::branch) return immediate(raw(step_.target));
    as_.mov(eax, raw(if_not_taken));
    as_.mov(ecx, raw(step_.target));
    op == isa::Op::bt ? as_.cmovnz(eax, ecx) : as_.cmovz(eax, ecx);
    return eax;
  }

  // Leaves the target in eax, and the flags alone.
  void list_jump(const Operand& target) {
    const Mem end = qword_ptr_abs(reinterpret_cast<std::uintptr_t>(&watching_.counts->jumps_end));
    const Address pc = CodeLocations(chip_).pc(step_.location);
    move(ecx, target);
    as_.mov(rax, end);
    as_.mov(dword_ptr(rax, offsetof(Sums::Key, address)), RunCounts::jump_source(pc, step_.instruction.op));
    as_.mov(dword_ptr(rax, offsetof(Sums::Key, detail)), ecx);
    as_.lea(rax, ptr(rax, sizeof(Sums::Key)));
    as_.mov(end, rax);
    as_.mov(eax, ecx);
  }

  // Once the instruction has had its effect.
  void leave_mark(const Operand& next_pc) {
    const auto field = [](std::size_t offset) { return dword_ptr(rcx, static_cast<int>(offset)); };
    const Mem end = in_frame(offsetof(Frame, trail_end));
    as_.mov(rcx, end);
    move(field(offsetof(Mark, next_pc)), next_pc);
    as_.lea(rax, ptr(rcx, sizeof(Mark)));
    as_.mov(end, rax);
    move(field(offsetof(Mark, note)), immediate(step_.note));
    move(field(offsetof(Mark, pc)), immediate(raw(CodeLocations(chip_).pc(step_.location))));
    as_.lea(eax, ptr(0, stack_index.r64(), 2).cloneAdjusted(displacement(ram_base())));
    as_.mov(field(offsetof(Mark, sp)), eax);
    // The counter's halves are two fields of the mark. The rest of the block has been paid for already.
    static_assert(offsetof(Mark, slots_left) == offsetof(Mark, fetch_no_ops) + Activation::slot_shift / 8);
    as_.lea(eax, ptr(counter.r64(), displacement(Activation::charge(step_.after))));
    as_.mov(field(offsetof(Mark, fetch_no_ops)), eax);
    for (unsigned n = 0; watching_.marks_registers && n < Mark{}.preserved.size(); ++n)
      as_.mov(field(offsetof(Mark, preserved) + 4 * n), in_register(Mark::first_preserved + n, eax));
  }

  const isa::Chip& chip_;
  const Block::Step& step_;
  Watching watching_;
  bool is_dual_;
  bool has_jumped_ = false;
  std::optional<unsigned> held_register_;
  std::optional<asmjit::Label> give_up_;
};

}  // namespace

// Compiled code checks cp and dp once, as it is entered, and keeps them and sp as indexes of words.
bool can_translate(const isa::Instruction& i) {
  constexpr isa::RegisterSet pools = 1U << Registers::cp | 1U << Registers::dp,
                             pointers = pools | 1U << Registers::sp;
  const isa::Row& row = isa::row(i.op);
  const bool frees_frame = i.op == Op::ldawsp && i.reg[0] == Registers::sp;
  const bool names_pointer = (operand_registers(i, row.read | row.written) & pointers) != 0 && !frees_frame;
  const auto access = memory_operand(i);
  const bool reaches_past_margin = access && access->offset / 4 >= Ownership::margin;
  return (changed_registers(i) & pools) == 0 && !names_pointer && !reaches_past_margin;
}

std::optional<asmjit::Label> translate(Assembler& as, const isa::Chip& chip, const Block::Step& step,
                                       Watching watching) {
  return Translator(as, chip, step, watching).translate();
}

}  // namespace sim::x86
