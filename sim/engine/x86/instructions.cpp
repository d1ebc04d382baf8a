#include "sim/engine/x86/instructions.hpp"

#include "sim/core/arithmetic.hpp"
#include "sim/core/fetch.hpp"
#include "sim/engine/ownership.hpp"

namespace sim::x86 {
namespace {

using asmjit::Imm;
using asmjit::InstId;
using asmjit::Operand;
using isa::Op;

int displacement(Word value) { return static_cast<int>(value); }
Imm immediate(Word value) { return {displacement(value)}; }

// A word of RAM: the value of a host register plus a constant is its index.
struct WordIndex {
  Gpq base;
  int offset = 0;
};

class Translator {
 public:
  Translator(Assembler& as, const isa::Chip& chip, const Block::Step& step)
      : as_(as), chip_(chip), step_(step), i_(step.decoded.instruction) {}

  std::optional<asmjit::Label> used_give_up() const { return give_up_; }

  void translate() {
    const auto [a, b, c, d, e, f] = i_.reg;
    const Word u = i_.imm, next = raw(step_.next);
    switch (i_.op) {
      case Op::add: return binary(Inst::kIdAdd, a, b, guest(c));
      case Op::addi: return add_constant(a, b, u);
      case Op::sub: return binary(Inst::kIdSub, a, b, guest(c));
      case Op::subi: return add_constant(a, b, -u);
      case Op::neg: return unary(Inst::kIdNeg, a, b);
      case Op::eq: return compare(Inst::kIdSete, a, b, guest(c));
      case Op::eqi: return compare(Inst::kIdSete, a, b, immediate(u));
      case Op::lss: return compare(Inst::kIdSetl, a, b, guest(c));
      case Op::lsu: return compare(Inst::kIdSetb, a, b, guest(c));
      case Op::and_: return binary(Inst::kIdAnd, a, b, guest(c));
      case Op::or_: return binary(Inst::kIdOr, a, b, guest(c));
      case Op::xor_: return binary(Inst::kIdXor, a, b, guest(c));
      case Op::not_: return unary(Inst::kIdNot, a, b);
      case Op::andnot: return and_not(a, b);
      case Op::shl: return shift(Inst::kIdShl, a, b, c);
      case Op::shli: return u < 32 ? binary(Inst::kIdShl, a, b, Imm(u)) : set(a, Imm(0));
      case Op::shr: return shift(Inst::kIdShr, a, b, c);
      case Op::shri: return u < 32 ? binary(Inst::kIdShr, a, b, Imm(u)) : set(a, Imm(0));
      case Op::ashr: return shift(Inst::kIdSar, a, b, c);
      case Op::ashri: return binary(Inst::kIdSar, a, b, Imm(std::min<Word>(u, 31)));
      case Op::sext: return extend(Inst::kIdSar, a, b);
      case Op::sexti: binary(Inst::kIdShl, a, a, Imm(32 - u)); return binary(Inst::kIdSar, a, a, Imm(32 - u));
      case Op::zext: return extend(Inst::kIdShr, a, b);
      case Op::zexti: return binary(Inst::kIdAnd, a, a, immediate(make_mask(u)));
      case Op::mkmsk: return mask(a, b);
      case Op::mkmski: return set(a, immediate(make_mask(u)));
      case Op::byterev: return unary(Inst::kIdBswap, a, b);
      case Op::clz: return leading_zeros(a, b);
      case Op::ldc: return set(a, immediate(u));
      case Op::mul: return binary(Inst::kIdImul, a, b, guest(c));
      case Op::ladd: return with_carry(Inst::kIdAdc, a, b, c, d, e);
      case Op::lsub: return with_carry(Inst::kIdSbb, a, b, c, d, e);
      case Op::lmul: return long_multiply(a, b, c, d, e, f);
      case Op::maccu: return accumulate(false, a, b, c, d);
      case Op::maccs: return accumulate(true, a, b, c, d);

      case Op::ldawf: return set(a, indexed(b, c, 2));
      case Op::ldawfi: return add_constant(a, b, 4 * u);
      case Op::ldawb: return subtract_scaled(a, b, c, 2);
      case Op::ldawbi: return add_constant(a, b, -4 * u);
      case Op::lda16f: return set(a, indexed(b, c, 1));
      case Op::lda16b: return subtract_scaled(a, b, c, 1);
      case Op::ldawdp: return add_constant(a, Context::dp, 4 * u);
      case Op::ldawsp: return a == Context::sp ? move_sp(displacement(u)) : stack_address(a, u);
      case Op::ldawcp: return add_constant(a, Context::cp, 4 * u);
      case Op::ldap: return set(a, immediate(next + 2 * u));

      case Op::ldw: return load_word(a, word_at(indexed(b, c, 2, -ram_base())));
      case Op::ldwi: return load_word(a, word_at(offset_in_ram(b, 4 * u)));
      case Op::ldwdp: return load_word(a, pool_word(offsetof(Frame, dp), u));
      case Op::ldwsp: return load_word(a, stack_word(u));
      case Op::ldwcp: return load_word(a, pool_word(offsetof(Frame, cp), u));
      case Op::ld16s: return load_part(Inst::kIdMovsx, a, b, c, 2);
      case Op::ld8u: return load_part(Inst::kIdMovzx, a, b, c, 1);
      case Op::stw: return store_word(a, word_at(indexed(b, c, 2, -ram_base())));
      case Op::stwi: return store_word(a, word_at(offset_in_ram(b, 4 * u)));
      case Op::stwdp: return store_word(a, pool_word(offsetof(Frame, dp), u));
      case Op::stwsp: return store_word(a, stack_word(u));
      case Op::st16: return store_part(a, b, c, 2);
      case Op::st8: return store_part(a, b, c, 1);

      case Op::bu: return;
      case Op::bt:
      case Op::bf: return test(a);
      case Op::bau: check_target(offset_in_ram(a, 0)); return jump();
      case Op::bru:
        as_.lea(eax, ptr(0, in_register(a, eax).r64(), 1).cloneAdjusted(displacement(next - ram_base())));
        check_target(eax);
        return jump();
      case Op::bl: return set(Context::lr, immediate(next));
      case Op::bla:
        check_target(offset_in_ram(a, 0));
        set(Context::lr, immediate(next));
        return jump();
      case Op::entsp: return enter(u);
      case Op::retsp: return leave(u);
      case Op::extsp: return move_sp(-displacement(u));
      case Op::setsp: return set_sp(a);

      case Op::getid: return set(a, dword_ptr(context, offsetof(Context, number)));
      case Op::ecallt:
        test(a);
        as_.jnz(give_up());
        return;
      case Op::ecallf:
        test(a);
        as_.jz(give_up());
        return;
      default: return;
    }
  }

 private:
  Word ram_base() const { return raw(chip_.ram_base); }

  asmjit::Label give_up() {
    if (!give_up_) give_up_ = as_.newLabel();
    return *give_up_;
  }

  // Registers

  static Operand guest(unsigned r) {
    const auto host = host_register(r);
    return host ? Operand(*host) : Operand(in_context(r));
  }
  void move(const Operand& to, const Operand& from) {
    if (to != from) as_.emit(Inst::kIdMov, to, from);
  }
  void set(unsigned r, const Operand& value) { move(guest(r), value); }
  Gpd in_register(unsigned r, Gpd scratch) {
    const Gpd reg = host_register(r).value_or(scratch);
    move(reg, guest(r));
    return reg;
  }
  static Gpd result_register(unsigned r) { return host_register(r).value_or(eax); }

  // Arithmetic

  void unary(InstId operation, unsigned a, unsigned b) {
    move(result_register(a), guest(b));
    as_.emit(operation, result_register(a));
    set(a, result_register(a));
  }
  void binary(InstId operation, unsigned a, unsigned b, const Operand& c) {
    const Gpd result = c == guest(a) && a != b ? eax : result_register(a);
    move(result, guest(b));
    as_.emit(operation, result, c);
    set(a, result);
  }
  void add_constant(unsigned a, unsigned b, Word constant) {
    if (constant == 0) return set(a, in_register(b, result_register(a)));
    as_.lea(result_register(a), ptr(in_register(b, eax).r64(), displacement(constant)));
    set(a, result_register(a));
  }
  Gpd indexed(unsigned base, unsigned index, unsigned shift, Word constant = 0) {
    const Gpd b = in_register(base, eax), c = in_register(index, ecx);
    as_.lea(eax, ptr(b.r64(), c.r64(), shift, displacement(constant)));
    return eax;
  }
  void subtract_scaled(unsigned a, unsigned b, unsigned c, unsigned shift) {
    move(ecx, guest(c));
    as_.shl(ecx, shift);
    binary(Inst::kIdSub, a, b, ecx);
  }
  void and_not(unsigned a, unsigned b) {
    move(ecx, guest(b));
    as_.not_(ecx);
    binary(Inst::kIdAnd, a, a, ecx);
  }
  void compare(InstId set_if, unsigned a, unsigned b, const Operand& c) {
    as_.xor_(eax, eax);
    as_.emit(Inst::kIdCmp, in_register(b, ecx), c);
    as_.emit(set_if, al);
    set(a, eax);
  }
  void test(unsigned r) {
    const Gpd value = in_register(r, eax);
    as_.test(value, value);
  }

  // The host takes a count modulo the width, so a count of at most 32 is applied to 64 bits.
  void count_at_most_32(unsigned r) {
    move(ecx, guest(r));
    as_.mov(eax, 32);
    as_.cmp(ecx, eax);
    as_.cmova(ecx, eax);
  }
  void shift(InstId operation, unsigned a, unsigned b, unsigned count) {
    count_at_most_32(count);
    operation == Inst::kIdSar ? void(as_.emit(Inst::kIdMovsxd, rax, guest(b))) : move(eax, guest(b));
    as_.emit(operation, rax, cl);
    set(a, eax);
  }
  void mask(unsigned a, unsigned bits) {
    count_at_most_32(bits);
    as_.mov(eax, 1);
    as_.shl(rax, cl);
    as_.dec(eax);
    set(a, eax);
  }
  // Widths of 0 and 32 both shift by nothing.
  void extend(InstId shift_back, unsigned a, unsigned bits) {
    count_at_most_32(bits);
    as_.neg(ecx);
    as_.emit(Inst::kIdShl, guest(a), cl);
    as_.emit(shift_back, guest(a), cl);
  }
  void leading_zeros(unsigned a, unsigned b) {
    as_.mov(ecx, 63);
    as_.emit(Inst::kIdBsr, eax, guest(b));
    as_.cmovz(eax, ecx);
    as_.xor_(eax, 31);
    set(a, eax);
  }

  void with_carry(InstId operation, unsigned a, unsigned b, unsigned c, unsigned d, unsigned e) {
    move(eax, guest(c));
    as_.xor_(ecx, ecx);
    as_.emit(Inst::kIdBt, guest(e), Imm(0));
    as_.emit(operation, eax, guest(d));
    as_.setc(cl);
    set(a, ecx);
    set(b, eax);
  }
  void multiply(bool is_signed, unsigned c, unsigned d) {
    is_signed ? void(as_.emit(Inst::kIdMovsxd, rax, guest(c))) : move(eax, guest(c));
    is_signed ? void(as_.emit(Inst::kIdMovsxd, rcx, guest(d))) : move(ecx, guest(d));
    as_.imul(rax, rcx);
  }
  void add_to_product(unsigned r) {
    move(ecx, guest(r));
    as_.add(rax, rcx);
  }
  void set_pair(unsigned a, unsigned b) {
    as_.mov(rcx, rax);
    as_.shr(rcx, 32);
    set(a, ecx);
    set(b, eax);
  }
  void long_multiply(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f) {
    multiply(false, c, d);
    add_to_product(e);
    add_to_product(f);
    set_pair(a, b);
  }
  void accumulate(bool is_signed, unsigned a, unsigned b, unsigned c, unsigned d) {
    multiply(is_signed, c, d);
    add_to_product(b);
    move(ecx, guest(a));
    as_.shl(rcx, 32);
    as_.add(rax, rcx);
    set_pair(a, b);
  }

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
  // Clobbers ecx last, so the index may be in it.
  Mem owned_and_logged(WordIndex word) {
    const Mem memory = owned(word, Ownership::write);
    if (word.offset != 0) as_.lea(ecx, ptr(word.base, word.offset));
    as_.mov(dword_ptr(log_end, offsetof(Undo, word)), word.offset != 0 ? ecx : word.base.r32());
    as_.mov(ecx, memory);
    as_.mov(dword_ptr(log_end, offsetof(Undo, old)), ecx);
    as_.add(log_end, sizeof(Undo));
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
    store_word(Context::lr, stack_word(0));
    as_.mov(stack_index, eax);
  }
  void leave(Word words) {
    if (words == 0) {
      check_target(offset_in_ram(Context::lr, 0));
      return jump();
    }
    check_sp_after(displacement(words));
    as_.mov(ecx, owned(stack_word(words), Ownership::read));
    as_.lea(eax, ptr(rcx, displacement(-ram_base())));
    check_target(eax);
    set(Context::lr, ecx);
    as_.add(stack_index, words);
    jump();
  }
  void check_target(Gpd offset) { check_index(offset, 2); }
  // To the halfword whose index is in eax.
  void jump() {
    as_.shl(eax, Places(chip_).shift());
    if (const unsigned buffered = buffered_after_jump(step_.decoded.fetch)) as_.or_(eax, buffered);
    jump_to_place(as_);
  }

  Assembler& as_;
  const isa::Chip& chip_;
  const Block::Step& step_;
  const isa::Instruction& i_;
  std::optional<asmjit::Label> give_up_;
};

}  // namespace

bool can_translate(const isa::Instruction& instruction) {
  using enum Op;
  const Op op = instruction.op;
  const bool rare = op == bitrev || op == crc32 || op == crc8 || op == blacp || op == blat;
  const bool moves_pool = op == extdp || op == setdp || op == setcp;
  const bool is_known = (op >= add && op <= setcp) || op == getid || op == ecallt || op == ecallf;
  const unsigned a = instruction.reg[0];
  const bool names_pointer = a >= Context::cp && a <= Context::sp && !(op == ldawsp && a == Context::sp);
  return is_known && !rare && !moves_pool && !names_pointer &&
         (op != ldwcp || instruction.imm < Ownership::margin);
}

std::optional<asmjit::Label> translate(Assembler& as, const isa::Chip& chip, const Block::Step& step) {
  Translator translator(as, chip, step);
  translator.translate();
  return translator.used_give_up();
}

}  // namespace sim::x86
