#include "sim/engine/jit/compiler.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace sim {

Compiler::Compiler(Tile& tile, const DecodeCache& code, bool may_use_host_code)
    : tile_(tile),
      code_(code),
      base_(tile.memory.base()),
      locations_(tile.chip),
      offsets_(locations_.count()),
      arrivals_(locations_.count()),
      is_compiled_(tile.memory.size() / 4),
      threaded_code_(tile, code, offsets_.data()),
      backend_is_wanted_(may_use_host_code) {}

unsigned Compiler::run(Thread& t, Entrance& entrance, const StackBounds& bounds, UndoLog& log,
                       unsigned budget) {
  // A mark counts the fetch no-ops from the start of the run.
  const unsigned earlier_no_ops = trail_ != nullptr ? trail_->fetch_no_ops_in_run(t) : 0;
  Activation& activation = entrance.activation_;
  activation.counter = budget << Activation::slot_shift | earlier_no_ops;
  if (backend_ != nullptr) {
    if (trail_ != nullptr) activation.trail_end = trail_->end();
    enter(t, entrance, bounds, log);
    if (trail_ != nullptr) trail_->set_end(activation.trail_end);
  } else {
    activation.location = threaded_code_.run(t, bounds, activation.rights, log, activation.counter);
  }
  activation.counter -= earlier_no_ops;
  return leave(t, activation, budget);
}

// Returns whether sp is of any use.
bool Compiler::find_pointers(const Context& t, Entrance& entrance, const StackBounds& bounds) const {
  const Address end = tile_.memory.end();
  const Address lowest = std::max(base_, bounds.lowest_sp), highest = std::min(end, bounds.highest_sp);
  const Address sp{t.r[Context::sp]};
  const bool has_stack = raw(sp) % 4 == 0 && lowest <= sp && sp <= highest;
  const auto index = [this](Address address) { return static_cast<SignedWord>((address - base_) / 4); };
  const auto pool = [&](Word pointer) {
    return index(tile_.memory.admits<Word>(Address{pointer}) ? Address{pointer} : end);
  };

  entrance.lowest_sp_ = bounds.lowest_sp;
  entrance.highest_sp_ = bounds.highest_sp;
  entrance.cp_ = t.r[Context::cp];
  entrance.dp_ = t.r[Context::dp];
  Activation& activation = entrance.activation_;
  activation.sp = index(has_stack ? sp : end);
  activation.lowest_sp = has_stack ? index(lowest + 3) : std::numeric_limits<SignedWord>::max();
  activation.highest_sp = has_stack ? index(highest) : -1;
  activation.dp = pool(entrance.dp_);
  activation.cp = pool(entrance.cp_);
  return has_stack;
}

// Short programs never get here, and pay nothing for the compiler.
void Compiler::start_backend() {
  auto backend = make_backend(tile_.chip, {buffer_.begin(), offsets_.data()});
  if (backend == nullptr) return;
  const Backend::Code prologue = backend->prologue();
  if (!buffer_.append(prologue.bytes)) return;
  backend_ = std::move(backend);
  enter_ = reinterpret_cast<Backend::EntryFunction>(buffer_.begin() + prologue.entries.front());
  prologue_size_ = buffer_.used();
}

// Returns the entry of each block, or nothing if there is no room.
std::vector<Word> Compiler::translate(std::span<const Block> region) {
  if (backend_ == nullptr) return threaded_code_.add(region);
  const Watching watching{tile_.memory.tags_returns(),
                          trail_ != nullptr && trail_->follower().wants_registers(),
                          counts_ != nullptr ? &counts_->cursor() : nullptr};
  Backend::Code code = backend_->translate(region, buffer_.used(), watching);
  return buffer_.append(code.bytes) ? std::move(code.entries) : std::vector<Word>{};
}

void Compiler::number_slots(Block& block) {
  std::vector<BlockCounts::Counted> slots;
  for (const Block::Step& step : block.steps) {
    const Address pc = locations_.pc(step.location);
    slots.resize(block.cost.slots - step.after.slots - 1, {pc});
    slots.push_back(
        RunCounts::counted(pc, step.next - pc, step.instruction, locations_.is_dual(step.location)));
  }
  const Word first = counts_->add_block(slots);
  for (Block::Step& step : block.steps) step.number = first + step.before.slots;
}

bool Compiler::compile(CodeLocation entry) {
  if (std::exchange(backend_is_wanted_, false)) start_backend();
  std::vector<Block> region = plan_region(
      tile_.chip, code_, entry,
      {.can_translate =
           [this](const isa::Instruction& i) { return backend_ == nullptr || backend_->can_translate(i); },
       .is_compiled = [this](CodeLocation location) { return offsets_[raw(location)] != 0; },
       .note_at = [this](Address pc, bool dual) { return trail_ != nullptr ? trail_->note_at(pc, dual) : 0; },
       .must_list_jumps =
           [this](Address pc, const isa::Instruction& i, bool dual) {
             return counts_ != nullptr && counts_->must_list_jumps(pc, i, dual);
           },
       .can_report = backend_ != nullptr});
  if (region.empty()) return false;
  if (counts_ != nullptr) std::ranges::for_each(region, [this](Block& block) { number_slots(block); });

  const std::vector<Word> entries = translate(region);
  if (entries.empty()) {
    start_again();
    return false;
  }
  const Address base = tile_.memory.base();
  for (std::size_t i = 0; i < region.size(); ++i) {
    const CodeLocation location = region[i].entry();
    offsets_[raw(location)] = entries[i];
    compiled_locations_.push_back(location);
    const Word first = (locations_.pc(location) - base) / 4,
               last = (region[i].steps.back().next - base - 1) / 4;
    for (Word word = first; word <= last; ++word) is_compiled_[word] = true;
  }
  return true;
}

// Blocks jump straight to each other, so one cannot go without the rest.
void Compiler::forget(Word word) {
  if (is_compiled_[word]) start_again();
}

void Compiler::set_trail(Trail* trail) {
  trail_ = trail;
  forget_all();
}

void Compiler::set_counts(RunCounts* counts) {
  counts_ = counts;
  threaded_code_.set_counts(counts);
  forget_all();
}

// A program that keeps rewriting itself, or outgrows the buffer, waits longer each time to be compiled again.
void Compiler::start_again() {
  constexpr std::uint16_t max_threshold = 1 << 15;
  forget_all();
  if (threshold_ < max_threshold) threshold_ *= 2;
}

void Compiler::forget_all() {
  for (const CodeLocation location : compiled_locations_)
    offsets_[raw(location)] = arrivals_[raw(location)] = 0;
  compiled_locations_.clear();
  is_compiled_.assign(is_compiled_.size(), false);
  buffer_.shrink_to(prologue_size_);
  threaded_code_.clear();
}

}  // namespace sim
