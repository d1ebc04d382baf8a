#include "sim/stacks/frame_use.hpp"

#include <algorithm>
#include <vector>

#include "isa/analysis/idioms.hpp"
#include "isa/xcore/table.hpp"

namespace sim {
namespace {

struct Use {
  enum class Kind : std::uint8_t { load, store, address };

  Kind kind;
  Address pc;
  SignedWord offset;  // from the sp that the function has at the instruction asked about
  SignedWord bytes;

  bool covers(Word word) const { return word - offset < static_cast<Word>(bytes); }
};

std::vector<Use> uses_around(const Program& program, Address here) {
  using isa::idioms::frame_pointer;
  const auto start = program.function_start(here);
  const auto bytes_here = frame_bytes_at(program, here);
  if (!start || !bytes_here || program.isa_at(here) != isa::Isa::xcore) return {};

  const isa::MachineCode& code = *program.code();
  std::vector<Use> uses;
  std::optional<Word> frame_pointer_depth;
  for (Address pc = *start; code.is_code(pc) && program.function_start(pc) == start;
       pc += code.instruction_at(pc).size) {
    const isa::Instruction i = code.instruction_at(pc);
    const auto add = [&](Use::Kind kind, std::optional<Word> depth, Word offset, Word bytes) {
      if (depth)
        uses.push_back({kind, pc, static_cast<SignedWord>(offset - *depth + *bytes_here),
                        static_cast<SignedWord>(bytes)});
    };
    if (i.op == isa::Op::ldawsp && i.reg[0] == frame_pointer && i.imm == 0) {
      frame_pointer_depth = frame_bytes_at(program, pc);
    } else if (i.op == isa::Op::ldawsp && i.reg[0] != isa::reg_sp && i.imm != 0) {
      add(Use::Kind::address, frame_bytes_at(program, pc), 4 * i.imm, 4);
    } else if (i.op == isa::Op::ldawfi && i.reg[1] == frame_pointer) {
      add(Use::Kind::address, frame_pointer_depth, 4 * i.imm, 4);
    } else if (const auto access = memory_operand(i); access && !access->index) {
      const Use::Kind kind = access->is_store ? Use::Kind::store : Use::Kind::load;
      if (access->base == isa::reg_sp) add(kind, frame_bytes_at(program, pc), access->offset, access->bytes);
      if (access->base == frame_pointer) add(kind, frame_pointer_depth, access->offset, access->bytes);
    }
  }
  return uses;
}

}  // namespace

std::optional<Word> frame_bytes_at(const Program& program, Address pc) {
  const auto shape = program.frame_at(pc, Address{});
  if (!shape || !shape->rule || shape->rule->base_register != isa::reg_sp) return std::nullopt;
  return shape->rule->base_offset;
}

bool is_callers_own(const Program& program, Address site, Word offset) {
  const auto frame_bytes = frame_bytes_at(program, site);
  if (frame_bytes && offset >= *frame_bytes) return true;
  bool is_loaded = false, is_stored = false;
  for (const Use& use : uses_around(program, site)) {
    // Arguments lie below every variable.
    if (use.kind == Use::Kind::address && use.offset > 0 && static_cast<Word>(use.offset) <= offset)
      return true;
    is_loaded |= use.kind == Use::Kind::load && use.covers(offset);
    is_stored |= use.kind == Use::Kind::store && use.covers(offset);
  }
  return is_loaded && is_stored;
}

bool is_loaded_before(const Program& program, Address pc, Word offset) {
  return std::ranges::any_of(uses_around(program, pc), [&](const Use& use) {
    return use.kind == Use::Kind::load && use.pc < pc && use.covers(offset);
  });
}

std::optional<Word> last_address_taken(const Program& program, Address pc) {
  // The first argument of a call is the likeliest to be written to, and is not always the last to be set.
  constexpr Word arguments_bytes = 24;
  const auto is_first_argument = [&](const Use& use) {
    return program.code()->instruction_at(use.pc).reg[0] == 0 && pc - use.pc <= arguments_bytes;
  };
  std::optional<Use> last;
  for (const Use& use : uses_around(program, pc)) {
    if (use.kind != Use::Kind::address || use.pc > pc || use.offset <= 0) continue;
    if (!last || !is_first_argument(*last) || is_first_argument(use)) last = use;
  }
  return last ? std::optional<Word>(last->offset) : std::nullopt;
}

}  // namespace sim
