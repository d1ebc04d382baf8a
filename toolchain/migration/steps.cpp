#include "toolchain/migration/steps.hpp"

#include "isa/error.hpp"
#include "isa/xcore/table.hpp"

namespace toolchain::migration {
namespace {

using Kind = Step::Kind;

constexpr Registers bit(int reg) { return reg == no_register ? 0 : Registers{1} << reg; }

Step with_sum(Kind kind, int reg, Sum sum) {
  const Registers address = bit(sum.base) | bit(sum.index);
  return kind == Kind::store ? Step{kind, address | bit(reg), 0, reg, sum}
                             : Step{kind, address, bit(reg), reg, sum};
}

// The instructions that can form or use the address of a place in the frame.
std::optional<Step> xs1_addressing(const isa::Instruction& i) {
  using enum isa::Op;
  constexpr int sp = isa::reg_sp;
  const int a = i.reg[0], b = i.reg[1], c = i.reg[2];
  const auto u = static_cast<isa::SignedWord>(i.imm);
  switch (i.op) {
    case ldc: return with_sum(Kind::compute, a, {no_register, u});
    case add: return with_sum(Kind::compute, a, {b, 0, c});
    case addi: return with_sum(Kind::compute, a, {b, u});
    case subi: return with_sum(Kind::compute, a, {b, -u});
    case ldawf: return with_sum(Kind::compute, a, {b, 0, c, 4});
    case ldawfi: return with_sum(Kind::compute, a, {b, 4 * u});
    case ldawsp: return with_sum(Kind::compute, a, {sp, 4 * u});
    case extsp: return with_sum(Kind::compute, sp, {sp, -4 * u});
    case setsp: return with_sum(Kind::compute, sp, {a});
    case ldw: return with_sum(Kind::load, a, {b, 0, c, 4});
    case ldwi: return with_sum(Kind::load, a, {b, 4 * u});
    case ldwsp: return with_sum(Kind::load, a, {sp, 4 * u});
    case ld16s: return with_sum(Kind::peek, a, {b, 0, c, 2});
    case ld8u: return with_sum(Kind::peek, a, {b, 0, c});
    case stw: return with_sum(Kind::store, a, {b, 0, c, 4});
    case stwi: return with_sum(Kind::store, a, {b, 4 * u});
    case stwsp: return with_sum(Kind::store, a, {sp, 4 * u});
    default: return std::nullopt;
  }
}

Step xs1_step(const isa::Instruction& instruction, const Expression& operand, const Object& object) {
  const isa::Row& row = isa::row(instruction.op);
  Step step{Kind::other, 0, isa::written_registers(instruction)};
  for (unsigned i = 0; i < row.registers; ++i)
    if (row.read >> i & 1) step.reads |= bit(instruction.reg[i]);
  switch (row.flow) {
    case isa::Flow::next: return step;
    case isa::Flow::call:
    case isa::Flow::indirect_call: step.kind = Kind::call; return step;
    case isa::Flow::leave: step.kind = Kind::leave; return step;
    case isa::Flow::jump:
    case isa::Flow::branch:
      step.kind = row.flow == isa::Flow::jump ? Kind::jump : Kind::branch;
      step.label = object.symbols[operand.as_symbol().value()].name;
      return step;
    default: isa::fail("cannot follow '{}' in a function that can migrate", row.mnemonic);
  }
}

void add_xs1(const fragment::Code& code, const Origin& origin, const Object& object, Steps& steps) {
  constexpr int sp = isa::reg_sp, lr = isa::reg_lr;
  isa::Instruction instruction = code.instruction;
  if (const auto number = code.operand.as_number()) instruction.imm = *number;
  const bool is_known = code.operand.empty() || code.operand.as_number();
  const isa::SignedWord bytes = 4 * instruction.imm;

  if (instruction.op == isa::Op::entsp && bytes > 0) {
    steps.push_back(with_sum(Kind::store, lr, {sp}));
    steps.push_back(with_sum(Kind::compute, sp, {sp, -bytes}));
  } else if (instruction.op == isa::Op::retsp && bytes > 0) {
    steps.push_back(with_sum(Kind::load, lr, {sp, bytes}));
  }
  const std::optional<Step> addressing = is_known ? xs1_addressing(instruction) : std::nullopt;
  steps.push_back(addressing ? *addressing : xs1_step(instruction, code.operand, object));
  steps.back().line = origin.line - 1;
}

Step rv32_step(const Rv32Line& line) {
  using enum isa::rv32::Op;
  const auto reg = [](unsigned number) { return number == isa::rv32::zero ? no_register : int(number); };
  const isa::rv32::Instruction& i = line.instruction;
  const int rd = reg(i.rd), rs1 = reg(i.rs1), rs2 = reg(i.rs2);
  const auto imm = static_cast<isa::SignedWord>(i.imm);
  Step step{Kind::other, bit(rs1) | bit(rs2), bit(rd)};

  if (i.op == jal || i.op == jalr) {
    if (i.op == jalr && rd == no_register && i.rs1 != isa::rv32::ra)
      isa::fail("cannot follow 'jalr' in a function that can migrate");
    step.kind = rd != no_register ? Kind::call : i.op == jal ? Kind::jump : Kind::leave;
  }
  if (isa::rv32::row(i.op).format == isa::rv32::Format::b) step.kind = Kind::branch;
  step.label = line.symbol;
  if (line.use != Rv32Line::Use::none) return step;
  switch (i.op) {
    case lui:
    case addi: return with_sum(Kind::compute, rd, {rs1, imm});
    case add: return with_sum(Kind::compute, rd, {rs1, 0, rs2});
    case sub: return with_sum(Kind::compute, rd, {rs1, 0, rs2, -1});
    case lw: return with_sum(Kind::load, rd, {rs1, imm});
    case lb:
    case lbu:
    case lh:
    case lhu: return with_sum(Kind::peek, rd, {rs1, imm});
    case sw: return with_sum(Kind::store, rs2, {rs1, imm});
    default: return step;
  }
}

// Sorts steps by the function that they belong to.
class Collector {
 public:
  explicit Collector(std::string_view ending) : ending_(ending) {}

  void label(const std::string& name) {
    if (!is_local_label(name)) {
      steps = name.ends_with(ending_) ? &functions[name] : nullptr;
    } else if (steps) {
      steps->push_back({.kind = Kind::label, .label = name});
    }
  }

  std::map<std::string, Steps> functions;
  Steps* steps = nullptr;  // null outside the functions that are wanted

 private:
  std::string_view ending_;
};

}  // namespace

std::map<std::string, Steps> xs1_steps(const Object& object, std::string_view ending) {
  Collector collector(ending);
  for (const Section& section : object.sections) {
    collector.steps = nullptr;
    for (const Fragment& piece : section.fragments) {
      if (const auto* const label = piece.as<fragment::Label>())
        collector.label(object.symbols[label->symbol].name);
      if (piece.as<fragment::BlockBottom>()) collector.steps = nullptr;
      if (collector.steps && piece.as<fragment::Code>())
        add_xs1(*piece.as<fragment::Code>(), piece.origin, object, *collector.steps);
    }
  }
  return std::move(collector.functions);
}

std::map<std::string, Steps> rv32_steps(const Rv32Listing& listing, std::string_view ending) {
  Collector collector(ending);
  for (std::size_t index = 0; index < listing.size(); ++index) {
    const Rv32Line& line = listing[index];
    if (line.kind == Rv32Line::Kind::label) collector.label(line.name);
    if (line.kind != Rv32Line::Kind::instruction || !collector.steps) continue;
    collector.steps->push_back(rv32_step(line));
    collector.steps->back().line = index;
  }
  return std::move(collector.functions);
}

}  // namespace toolchain::migration
