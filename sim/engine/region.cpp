#include "sim/engine/region.hpp"

#include <unordered_set>

#include "sim/core/fetch.hpp"

namespace sim {
namespace {

// A block is paid for on entry, so a long one would leave much of a short budget to the interpreter.
constexpr std::size_t max_block_steps = 32;
constexpr std::size_t max_region_steps = 1024;

bool has_offset(isa::Flow flow) {
  return flow == isa::Flow::jump || flow == isa::Flow::branch || flow == isa::Flow::call;
}

Block plan_block(const isa::Chip& chip, const DecodeCache& code, Place place, const RegionLimits& limits) {
  const Places places(chip);
  Block block;
  block.following = place;
  while (block.following && !block.taken && block.steps.size() < max_block_steps) {
    const Address pc = places.pc(*block.following);
    const Decoded& decoded = code.at(pc - chip.ram_base);
    if (!decoded.can_run_ahead() || !limits.can_translate(decoded.instruction)) break;
    const isa::Flow flow = isa::row(decoded.instruction.op).flow;
    const Address next = pc + decoded.instruction.size;

    if (has_offset(flow)) {
      const Address target = isa::offset_target(pc, decoded.instruction);
      if (target - chip.ram_base >= chip.ram_size) break;  // it may trap
      block.taken = places.at(target, buffered_after_jump(decoded.fetch));
    }
    block.steps.push_back({*block.following, next, decoded, block.cost});

    unsigned buffered = places.buffered(*block.following);
    for (; buffered < decoded.words_needed; ++buffered) {
      ++block.cost.slots;
      ++block.cost.fetch_no_ops;
    }
    ++block.cost.slots;

    block.following.reset();
    if (flow == isa::Flow::next || flow == isa::Flow::branch) {
      block.following =
          places.at(next, buffered_after_step(buffered, buffer_of(chip), decoded.fetch, pc, next));
    }
  }
  return block;
}

}  // namespace

std::vector<Block> plan_region(const isa::Chip& chip, const DecodeCache& code, Place entry,
                               const RegionLimits& limits) {
  std::vector<Block> region;
  std::unordered_set<Place> seen;
  std::vector<Place> pending{entry};
  for (std::size_t steps = 0; !pending.empty() && steps < max_region_steps;) {
    const Place place = pending.back();
    pending.pop_back();
    if (!seen.insert(place).second || limits.is_compiled(place)) continue;
    Block block = plan_block(chip, code, place, limits);
    if (block.steps.empty()) continue;

    // The last to be pushed is laid out next, where it needs no jump.
    const Block::Step& last = block.steps.back();
    const isa::Flow flow = isa::row(last.decoded.instruction.op).flow;
    if (flow == isa::Flow::call || flow == isa::Flow::indirect_call) {
      pending.push_back(Places(chip).at(last.next, buffered_after_jump(isa::row(isa::Op::retsp).fetch)));
    }
    if (block.taken) pending.push_back(*block.taken);
    if (block.following) pending.push_back(*block.following);

    steps += block.steps.size();
    region.push_back(std::move(block));
  }
  return region;
}

}  // namespace sim
