#include "sim/core/bundle.hpp"

#include <bit>

#include "isa/xcore/bundle.hpp"

namespace sim {
namespace {

bool only_computes(const Decoded& lane) { return lane.kind == isa::Class::arithmetic && !lane.moves_sp; }

}  // namespace

Bundle decode_bundle_at(const Tile& tile, Address pc) {
  if (raw(pc) % isa::bundle_size != 0) return {{.is_known = true, .is_missing = true}};

  Bundle bundle{decode_at(tile, pc)};
  if (bundle.instruction.size == 2 && !bundle.is_host_call && !bundle.is_missing) {
    const Decoded first = bundle, second = decode_at(tile, pc + 2);
    if (is_bundle(first.instruction, second.instruction)) {
      const unsigned changed = changed_registers(first.instruction) | 1U << Bundle::no_result;
      bundle = {second, first, static_cast<std::uint8_t>(std::countr_zero(changed))};
    } else {
      bundle = {{.is_known = true}};  // an illegal instruction
    }
  }
  if (bundle.is_pair()) {
    const Decoded &first = bundle.first, &second = bundle;
    bundle.is_routine =
        (first.is_routine && only_computes(second)) || (second.is_routine && only_computes(first));
    bundle.runs_ahead = first.runs_ahead && second.runs_ahead;
  }
  bundle.moves_sp |= bundle.first.moves_sp;
  // An instruction that takes sp out of its bounds is undone, and that does not extend to the vector
  // registers.
  if (bundle.moves_sp && bundle.kind == isa::Class::vector) bundle.runs_ahead = false;
  bundle.fetch = isa::fetch_class(tile.chip, bundle.instruction, true);
  bundle.instruction.size = isa::bundle_size;
  bundle.words_needed = 1;
  bundle.step = buffer_step(buffer_of(tile.chip), bundle.fetch, pc, pc + isa::bundle_size);
  return bundle;
}

}  // namespace sim
