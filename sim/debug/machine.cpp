#include "sim/debug/machine.hpp"

#include <algorithm>

#include "isa/error.hpp"
#include "isa/text.hpp"
#include "sim/core/decoded.hpp"
#include "sim/debug/present.hpp"
#include "sim/debug/value.hpp"
#include "sim/debug/variables.hpp"
#include "sim/inspect/any_instruction.hpp"
#include "sim/report/resource_state.hpp"
#include "sim/report/waiting.hpp"

namespace sim::debug {
namespace {

Word size_at(const TileView& tile, Address pc) { return AnyInstruction(tile, pc).size(); }

InstructionView instruction_at(const Present& present, unsigned index, Address pc) {
  const TileView& tile = present.tile(index);
  const Program& program = tile.program();
  const auto text_of = [&](Address address) { return address_text(program, address); };
  const AnyInstruction instruction(tile, pc);
  return {pc,
          read_memory(present, {index, pc, instruction.size()}),
          text_of(pc),
          instruction.text(text_of),
          program.function_start(pc) == pc ? program.function_name(pc) : "",
          source_place(program.line_at(pc))};
}

// Instructions differ in size, so they can only be told apart going forward, from the start of a function.
Address step_back(const TileView& tile, Address pc, std::uint64_t count) {
  while (count > 0) {
    std::vector<Address> starts;
    for (Address at = tile.program().function_start(pc - 2).value_or(pc - 2); pc - at - 1 < 1U << 31;
         at += size_at(tile, at))
      starts.push_back(at);
    const std::uint64_t taken = std::min<std::uint64_t>(count, starts.size());
    pc = starts[starts.size() - taken];
    count -= taken;
  }
  return pc;
}

std::string line_of(const Present& present, unsigned tile, Address pc) {
  const InstructionView instruction = instruction_at(present, tile, pc);
  return instruction.place + ":  " + instruction.text;
}

std::string slot_text(const Present& present, unsigned tile, const Slot& slot) {
  switch (slot.kind) {
    case Slot::Kind::fetch_no_op: return "fetch no-op";
    case Slot::Kind::event: return "takes an event from " + resource_name(slot.resource);
    case Slot::Kind::interrupt: return "takes an interrupt from " + resource_name(slot.resource);
    case Slot::Kind::idle: return "keeps its slot while it waits";
    case Slot::Kind::paused: return line_of(present, tile, slot.pc) + "  (paused)";
    case Slot::Kind::trapped: return line_of(present, tile, slot.pc) + "  (trapped)";
    default: return line_of(present, tile, slot.pc);
  }
}

std::string next_slot_text(const Present& present, unsigned index, const Thread& t) {
  const Tile& tile = present.tile(index).tile();
  const Cycle ready = std::max(tile.pipeline.ready_at(t.number), tile.now);
  if (ready == never) return describe_state(tile, t.number);
  const bool must_fetch = t.buffered < decode_at(tile, t.pc).words_needed;
  return fmt::format("from cycle {}: {}{}", raw(ready), must_fetch ? "fetch no-op, then " : "",
                     line_of(present, index, t.pc));
}

}  // namespace

BoardSummary board_summary(const Present& present) {
  const isa::Board& board = present.run().simulation().board();
  BoardSummary summary{{}, board.tiles.front().chip.threads, board.tiles.front().chip.core_mhz};
  for (const isa::BoardTile& tile : board.tiles) summary.tiles.push_back(isa::printable(tile.name));
  return summary;
}

std::vector<InstructionView> instructions_at(const Present& present, unsigned tile, Address address,
                                             std::int64_t skipped, Word count) {
  const TileView& view = present.tile(tile);
  if (skipped < 0) address = step_back(view, address, -skipped);
  for (; skipped > 0; --skipped) address += size_at(view, address);
  std::vector<InstructionView> instructions;
  for (; instructions.size() < count; address += size_at(view, address))
    instructions.push_back(instruction_at(present, tile, address));
  return instructions;
}

std::vector<InstructionView> instructions_around(const Present& present, unsigned tile, Address address) {
  const TileView& view = present.tile(tile);
  const auto function = view.program().function_start(address);
  if (!function)
    isa::fail("no function holds {:#x}; give a range, as in `disassemble $pc,+32`", raw(address));
  std::vector<InstructionView> instructions;
  for (Address pc = *function; view.program().function_start(pc) == function; pc += size_at(view, pc))
    instructions.push_back(instruction_at(present, tile, pc));
  return instructions;
}

InstructionView next_instruction(const Present& present, const Focus& focus) {
  return instruction_at(present, focus.tile, present.thread(focus).pc);
}

PipelineView pipeline_of(const Present& present, unsigned tile, const std::vector<Slot>& slots,
                         std::uint64_t count) {
  const Tile& state = present.tile(tile).tile();
  const std::uint64_t depth = state.chip.pipeline_depth;
  count = std::min({count == 0 ? depth : count, std::uint64_t{RunControl::slots_remembered}, raw(state.now)});
  PipelineView view;
  for (Cycle cycle = state.now - count; cycle < state.now; cycle += 1) {
    PipelineView::Row row{cycle, static_cast<unsigned>(state.now - cycle <= depth ? state.now - cycle : 0)};
    if (const auto slot = std::ranges::find(slots, cycle, &Slot::cycle); slot != slots.end()) {
      row.thread = slot->thread;
      row.text = slot_text(present, tile, *slot);
    }
    view.rows.push_back(std::move(row));
  }
  for (const Thread& t : state.threads) {
    if (t.in_use)
      view.buffers.push_back(
          {t.number, t.buffered, state.chip.buffer_words, next_slot_text(present, tile, t)});
  }
  return view;
}

std::vector<ResourceView> resources_of(const Present& present, unsigned tile) {
  const Tile& state = present.tile(tile).tile();
  std::vector<ResourceView> resources;
  for (const ResourceId id : resources_in_use(state)) {
    resources.push_back({id, resource_name(id), describe_resource(state, id)});
    if (type_of(id) > ResourceType::channel_end || !state.events[id].enabled) continue;
    const EventSource& source = state.events[id];
    resources.back().event =
        fmt::format("{} thread {} at {}", source.interrupts ? "interrupts" : "raises an event for",
                    source.owner, address_text(present.program(tile), Address{source.vector}));
  }
  return resources;
}

std::vector<StackView> stacks_of(const Present& present, unsigned tile) {
  const StackChecker& checker = present.loaded(tile).stacks;
  const StackMap& map = checker.stacks();
  std::vector<StackView> views;
  const auto add = [&](const Stack& stack) {
    if (!stack.in_use) return;
    const Address floor = map.limit(stack).floor;
    const bool is_occupied = checker.stack_of(stack.thread) == &stack;
    const Address next_word = is_occupied ? present.tile(tile).next_stack_word(stack.thread) : stack.sp;
    views.push_back(
        {stack.top, floor, stack.title(), stack.words_down_to(next_word + 4), stack.words_down_to(floor)});
    if (is_occupied && stack.kind == Stack::Kind::declared) views.back().thread = stack.thread;
  };
  for (const Stack& stack : map.inferred()) add(stack);
  for (const auto& [top, stack] : map.declared()) add(stack);
  std::ranges::stable_sort(views, std::greater{}, &StackView::top);
  if (map.heap.begin < map.heap.end) views.push_back({map.heap.end - 4, map.heap.begin, "the heap"});
  return views;
}

}  // namespace sim::debug
