#include "toolchain/codegen/frames.hpp"

#include <map>

#include "isa/effect.hpp"

namespace toolchain::codegen {
namespace {

using isa::Instruction;
using isa::Op;

bool releases(const Operation& operation, isa::Word words) {
  const Instruction& i = operation.instruction;
  return i.op == Op::ldawsp && i.reg[0] == isa::reg_sp && i.imm == words;
}

// A function that calls nothing has this frame, and gets the shorter one on the right:
//
//     extsp 2              entsp 2
//     ...                  ...
//     ldaw sp, sp[2]       retsp 2
//     retsp 0
//
// `entsp` saves lr in the word at the caller's sp. A variadic function keeps an argument there instead.
bool can_use_entsp(const Function& function, isa::Word words) {
  if (function.is_opaque()) return false;
  for (const Block& block : function.blocks) {
    const std::vector<Operation>& all = block.operations;
    for (std::size_t at = &block == function.blocks.data() ? 1 : 0; at < all.size(); ++at) {
      const Instruction& i = all[at].instruction;
      if (releases(all[at], words) && at + 1 < all.size() && all[at + 1].op() == Op::retsp) {
        ++at;
      } else if (changed_registers(i) >> isa::reg_sp != 0 || i.op == Op::retsp ||
                 (i.op == Op::stwsp && i.imm == words)) {
        return false;
      }
    }
  }
  return true;
}

// `ldd a, b, sp[u]` has a at the higher address.
std::optional<Instruction> pair_of(const Operation& first, const Operation& second) {
  const Op op = first.op();
  if ((op != Op::ldwsp && op != Op::stwsp) || second.op() != op) return std::nullopt;
  if (first.statement != 0 || second.statement != 0) return std::nullopt;
  const auto [low, high] = std::minmax(first.instruction, second.instruction,
                                       [](const auto& a, const auto& b) { return a.imm < b.imm; });
  if (low.imm % 2 != 0 || high.imm != low.imm + 1 || (op == Op::ldwsp && low.reg[0] == high.reg[0]))
    return std::nullopt;
  const Instruction pair{
      .op = op == Op::ldwsp ? Op::lddsp : Op::stdsp, .reg = {high.reg[0], low.reg[0]}, .imm = low.imm / 2};
  return encode(isa::newest_generation, pair) ? std::optional(pair) : std::nullopt;
}

}  // namespace

void drop_idle_branches(Function& function) {
  for (std::size_t index = 0; index + 1 < function.blocks.size(); ++index) {
    Block& block = function.blocks[index];
    if (block.operations.empty()) continue;
    const Operation& last = block.operations.back();
    if (last.op() == Op::bu && last.statement == 0 && last.after.empty() &&
        std::ranges::count(function.blocks[index + 1].labels, last.symbol) != 0)
      block.erase(block.operations.size() - 1);
  }
}

void wait_without_branches(Function& function) {
  std::map<std::string, Operation, std::less<>> waits;  // by label
  for (const Block& block : function.blocks) {
    if (block.operations.empty() || block.operations.front().op() != Op::waiteu) continue;
    for (const std::string& label : block.labels) waits.emplace(label, block.operations.front());
  }
  for (Block& block : function.blocks) {
    if (block.operations.empty()) continue;
    Operation& last = block.operations.back();
    const auto wait = last.op() == Op::bu && last.statement == 0 ? waits.find(last.symbol) : waits.end();
    if (wait == waits.end()) continue;
    last.become(wait->second.instruction);
    last.position = wait->second.position;
  }
}

void start_with_entsp(Function& function) {
  std::vector<Operation>& start = function.blocks.front().operations;
  const Instruction first = start.empty() ? Instruction{} : start.front().instruction;
  if (first.op == Op::entsp) return;

  if (first.op == Op::extsp && can_use_entsp(function, first.imm)) {
    start.front().become({.op = Op::entsp, .imm = first.imm});
    for (Block& block : function.blocks) {
      if (block.operations.empty() || block.operations.back().op() != Op::retsp) continue;
      block.operations.back().become({.op = Op::retsp, .imm = first.imm});
      block.erase(block.operations.size() - 2);
    }
    return;
  }

  Operation entry;
  entry.become({.op = Op::entsp});
  const auto has_code = [](const Block& block) { return !block.operations.empty(); };
  if (const auto next = std::ranges::find_if(function.blocks, has_code); next != function.blocks.end())
    entry.position = next->operations.front().position;
  start.insert(start.begin(), std::move(entry));
}

void keep_argument_room(Function& function) {
  for (Block& block : function.blocks) {
    std::vector<Operation>& all = block.operations;
    const auto uses_sp = [](const Operation& operation) {
      const Instruction& i = operation.instruction;
      return !operation.is_instruction() || operation.statement != 0 ||
             isa::contains(used_registers(i) | changed_registers(i), isa::reg_sp);
    };
    const auto release = std::ranges::find_if(all, uses_sp);
    if (release == all.end()) continue;
    const auto claim = std::find_if(release + 1, all.end(), uses_sp);
    if (claim == all.end() || claim->op() != Op::extsp || !releases(*release, claim->instruction.imm) ||
        release->statement != 0 || claim->statement != 0 || !release->after.empty() || !claim->after.empty())
      continue;
    block.erase(claim - all.begin());
    block.erase(release - all.begin());
  }
}

void pair_frame_accesses(Function& function) {
  for (Block& block : function.blocks) {
    std::vector<Operation> kept;
    Lines marks;  // of an operation that has joined the one before it
    for (Operation& next : block.operations) {
      if (const auto pair = kept.empty() ? std::nullopt : pair_of(kept.back(), next)) {
        kept.back().become(*pair);
        kept.back().after.insert(kept.back().after.end(), next.after.begin(), next.after.end());
        kept.back().ends_prologue |= next.ends_prologue;
        marks = std::move(next.marks);
      } else {
        next.marks.insert(next.marks.begin(), marks.begin(), marks.end());
        marks.clear();
        kept.push_back(std::move(next));
      }
    }
    block.marks.insert(block.marks.begin(), marks.begin(), marks.end());
    block.operations = std::move(kept);
  }
}

}  // namespace toolchain::codegen
