#include "sim/engine/jit/region.hpp"

#include <unordered_set>

#include "isa/xcore/bundle.hpp"
#include "sim/core/fetch.hpp"

namespace sim {
namespace {

// A block is paid for on entry, so a long one would leave much of a short budget to the interpreter.
constexpr std::size_t max_block_steps = 32;
constexpr std::size_t max_region_steps = 1024;

bool has_offset(isa::Flow flow) {
  return flow == isa::Flow::jump || flow == isa::Flow::branch || flow == isa::Flow::call;
}

Bundle next_at(const DecodeCache& code, Word offset, bool dual) {
  if (!dual) return {code.at(offset)};
  return offset % isa::bundle_size == 0 ? code.bundle_at(offset) : Bundle{};
}

// Fills in the step's instructions, and says whether there can be code for them.
bool take_instructions(Block::Step& step, const Bundle& next, const RegionLimits& limits) {
  step.instruction = next.instruction;
  if (next.is_pair() && next.instruction.op == isa::Op::nop) {
    step.instruction = next.first.instruction;
  } else if (next.is_pair() && next.first.instruction.op != isa::Op::nop) {
    step.beside = next.first.instruction;
    // Compiled code has sp in a form of its own, which cannot be held back.
    if (next.result == Context::sp || !limits.can_translate(*step.beside)) return false;
  }
  return limits.can_translate(step.instruction);
}

Block plan_block(const isa::Chip& chip, const DecodeCache& code, CodeLocation location,
                 const RegionLimits& limits) {
  const CodeLocations locations(chip);
  Block block;
  block.following = location;
  while (block.following && !block.taken && block.steps.size() < max_block_steps) {
    const Address pc = locations.pc(*block.following);
    const bool dual = locations.is_dual(*block.following);
    const Bundle next = next_at(code, pc - chip.ram_base, dual);
    Block::Step step{.location = *block.following,
                     .next = pc + next.instruction.size,
                     .fetch = next.fetch,
                     .before = block.cost};
    if (!next.can_run_ahead() || !take_instructions(step, next, limits)) break;
    const isa::Op op = step.instruction.op;
    const isa::Flow flow = isa::row(op).flow;
    step.target = step.next;
    step.note = limits.note_at(pc, dual);
    step.lists_jump = limits.must_list_jumps(pc, next.instruction, dual);
    if ((step.note != 0 || step.lists_jump) && !limits.can_report) break;

    if (has_offset(flow)) {
      const Address target = isa::offset_target(pc, step.instruction, dual);
      if (target - chip.ram_base >= chip.ram_size) break;  // it may trap
      block.taken = locations.at(target, buffered_after_jump(step.fetch), dual);
      step.target = target;
    }
    block.steps.push_back(step);

    unsigned buffered = locations.buffered(step.location);
    for (; buffered < next.words_needed; ++buffered) {
      ++block.cost.slots;
      ++block.cost.fetch_no_ops;
    }
    ++block.cost.slots;

    block.following.reset();
    if (flow == isa::Flow::next || flow == isa::Flow::branch) {
      buffered = buffered_after_step(buffered, buffer_of(chip), step.fetch, pc, step.next);
      block.following =
          locations.at(step.next, buffered, op == isa::Op::dualentsp || (dual && op != isa::Op::entsp));
    }
  }
  for (std::size_t i = 1; i < block.steps.size(); ++i) {
    const Cost before = block.steps[i].before;
    block.steps[i - 1].after = {block.cost.slots - before.slots,
                                block.cost.fetch_no_ops - before.fetch_no_ops};
  }
  return block;
}

}  // namespace

std::vector<Block> plan_region(const isa::Chip& chip, const DecodeCache& code, CodeLocation entry,
                               const RegionLimits& limits) {
  const CodeLocations locations(chip);
  std::vector<Block> region;
  std::unordered_set<CodeLocation> seen;
  std::vector<CodeLocation> pending{entry};
  for (std::size_t steps = 0; !pending.empty() && steps < max_region_steps;) {
    const CodeLocation location = pending.back();
    pending.pop_back();
    if (!seen.insert(location).second || limits.is_compiled(location)) continue;
    Block block = plan_block(chip, code, location, limits);
    if (block.steps.empty()) continue;

    // The last to be pushed is laid out next, where it needs no jump.
    const Block::Step& last = block.steps.back();
    const isa::Flow flow = isa::row(last.instruction.op).flow;
    if (flow == isa::Flow::call || flow == isa::Flow::indirect_call) {
      pending.push_back(locations.at(last.next, buffered_after_jump(isa::row(isa::Op::retsp).fetch),
                                     locations.is_dual(last.location)));
    }
    if (block.taken) pending.push_back(*block.taken);
    if (block.following) pending.push_back(*block.following);

    steps += block.steps.size();
    region.push_back(std::move(block));
  }
  return region;
}

}  // namespace sim
