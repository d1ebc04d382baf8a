#include "sim/engine/script.hpp"

#include <bit>
#include <cstring>

#include "sim/core/private_instructions.hpp"
#include "sim/engine/undo.hpp"

namespace sim {

using enum isa::Op;

namespace {

template <typename Visit>
void for_each_bit(Word bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

bool is_channel_end(ResourceId id) { return type_of(id) == ResourceType::channel_end; }

}  // namespace

// Writing

bool Script::add(const Slot& slot) {
  threads_ |= 1U << slot.thread;
  if (slot.dual_issue || tile_.threads[slot.thread].dual_issue) return false;
  switch (slot.kind) {
    case Slot::Kind::fetch_no_op:
    case Slot::Kind::idle: return true;
    case Slot::Kind::event: return is_channel_end(slot.resource);
    case Slot::Kind::instruction:
    case Slot::Kind::paused: return is_private(slot.instruction.op) ? add_private(slot) : add_shared(slot);
    default: return false;
  }
}

bool Script::add_private(const Slot& slot) {
  const isa::Instruction& i = slot.instruction;
  // Its address would not show whether this branch was taken, yet that decides the next fetch.
  if ((i.op == bt || i.op == bf) && i.imm == 0) return false;
  Thread& t = tile_.threads[slot.thread];
  steps_.push_back(
      {.kind = Step::Kind::compute, .thread = &t, .value = raw(t.pc), .pc = slot.pc, .instruction = i});
  return true;
}

void Script::add_step(Step::Kind kind, const Slot& slot, unsigned operand, ResourceId end, unsigned tokens) {
  Word& reg = tile_.threads[slot.thread].r[slot.instruction.reg[operand]];
  steps_.push_back({.kind = kind,
                    .end = static_cast<std::uint8_t>(number_of(end)),
                    .bits = static_cast<std::uint8_t>(8 * tokens),
                    .reg = &reg,
                    .value = reg});
  if (tokens != 0) ends_ |= Word{1} << number_of(end);
}

Word Script::expect(const Slot& slot, unsigned operand) {
  add_step(Step::Kind::expect, slot, operand);
  return steps_.back().value = slot.before[slot.instruction.reg[operand]];
}

bool Script::add_shared(const Slot& slot) {
  const auto resource = [&](unsigned operand) { return ResourceId{expect(slot, operand)}; };
  ++resource_slots_;
  switch (slot.instruction.op) {
    case in:
    case int_:
    case inct:
    case testct:
    case testwct: return add_transfer(slot, resource(1));
    case outct:
    case chkct: expect(slot, 1); [[fallthrough]];
    case out:
    case outt:
    case outcti:
    case chkcti: return add_transfer(slot, resource(0));

    case setv:
    case setev: expect(slot, 1); [[fallthrough]];
    case setci:
    case eeu:
    case edu: return is_channel_end(resource(0));
    case eet:
    case eef: expect(slot, 0); return is_channel_end(resource(1));

    case waitet:
    case waitef: expect(slot, 0); return true;
    case getsr:
    case geted: add_step(Step::Kind::assign, slot, 0); return true;
    case clre:
    case waiteu:
    case setsr:
    case clrsr: return true;
    default: return false;
  }
}

bool Script::add_transfer(const Slot& slot, ResourceId id) {
  const isa::Op op = slot.instruction.op;
  const bool is_lock = type_of(id) == ResourceType::lock;
  if (!is_lock && !is_channel_end(id)) return false;
  if (slot.kind == Slot::Kind::paused || (is_lock && op == out)) return true;

  if (is_lock || op == testct || op == testwct) {
    add_step(Step::Kind::assign, slot, 0);
  } else if (op == in || op == int_ || op == inct) {
    add_step(Step::Kind::receive, slot, 0, id, op == in ? 4 : 1);
  } else if (op == chkct || op == chkcti) {
    add_step(Step::Kind::check, slot, 1, id, 1);
    if (op == chkcti) steps_.back().value = slot.instruction.imm;
  } else {
    return add_output(slot, id);
  }
  return true;
}

bool Script::add_output(const Slot& slot, ResourceId id) {
  const Channels& channels = tile_.channels;
  const ChannelEnd& end = channels.ends[number_of(id)];
  const unsigned target = number_of(end.destination);
  if (!channels.is_local(end.destination) || target >= channels.ends.size()) return false;

  const isa::Instruction& i = slot.instruction;
  if (i.op == out || i.op == outt) {
    add_step(Step::Kind::send, slot, 1, end.destination, i.op == out ? 4 : 1);
    return end.route == ChannelEnd::Route::local;
  }
  const auto token = static_cast<std::uint8_t>(i.op == outcti ? i.imm : slot.before[i.reg[1]]);
  if (token != Token::pause) {
    add_step(Step::Kind::post, slot, 1, end.destination, 1);
    steps_.back().value = token;
  }
  return channels.ends[target].in_use;
}

// Playing

// The values in a channel end's buffer, the first in the top byte.
struct Script::Tokens {
  std::uint64_t values = 0;
  unsigned bits = 0;

  void push(Word value, unsigned width) {
    values |= std::uint64_t{value} << (64 - width) >> bits;
    bits += width;
  }
  Word pop(unsigned width) {
    const Word value = values >> (64 - width);
    values <<= width;
    bits -= width;
    return value;
  }
};

// It refuses the stores that have more effect than to change a word: those to code, and to `guard`.
class Script::LoggedRam {
 public:
  LoggedRam(Memory& memory, const DecodeCache& code) : memory_(memory), code_(code) {}

  Address guard{};

  bool can_execute(Address address) const { return memory_.can_execute(address); }
  template <typename T>
  bool load(Address address, T& value) const {
    return memory_.load(address, value);
  }
  template <typename T>
  bool store(Address address, T value) {
    if (!memory_.admits<T>(address)) return false;
    for (Word byte = 0; byte < sizeof(T); byte += 4) {
      Undo undo{(address + byte - memory_.base()) / 4, 0};
      if (code_.is_code(undo.word) || address + byte - guard < 4) return false;
      std::memcpy(&undo.old, memory_.data() + 4 * undo.word, 4);
      log_.push_back(undo);
    }
    return memory_.store(address, value);
  }

  void keep() { log_.clear(); }
  void undo() {
    for (; !log_.empty(); log_.pop_back())
      std::memcpy(memory_.data() + 4 * log_.back().word, &log_.back().old, 4);
  }

 private:
  Memory& memory_;
  const DecodeCache& code_;
  std::vector<Undo> log_;
};

bool Script::play_once(LoggedRam& ram, Tokens* buffers) {
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::expect) {
      if (*step.reg != step.value) return false;
    } else if (step.kind == Step::Kind::compute) {
      Thread& t = *step.thread;
      const Word old_sp = t.r[Context::sp];
      t.pc = step.pc;
      ram.guard = Address{old_sp} <= t.stack.guard ? t.stack.guard : Address{0};
      const Outcome outcome = execute_private(step.instruction.op, step.instruction, t, ram, Issue::xs1);
      const Word next =
          outcome.kind == Outcome::Kind::jump ? outcome.data : raw(step.pc) + step.instruction.size;
      if (!outcome.completed() || next != step.value) return false;
      if (t.r[Context::sp] != old_sp && !t.stack.admits(Address{t.r[Context::sp]})) return false;
    } else if (step.kind == Step::Kind::send) {
      buffers[step.end].push(*step.reg, step.bits);
    } else if (step.kind == Step::Kind::receive) {
      *step.reg = buffers[step.end].pop(step.bits);
    } else if (step.kind == Step::Kind::post) {
      buffers[step.end].push(step.value, step.bits);
    } else if (step.kind == Step::Kind::check) {
      if (buffers[step.end].pop(step.bits) != step.value) return false;
    } else {
      *step.reg = step.value;
    }
  }
  return true;
}

std::uint64_t Script::play(std::uint64_t times, const DecodeCache& code) {
  std::vector<ChannelEnd>& ends = tile_.channels.ends;
  std::vector<Tokens> buffers(ends.size());
  for_each_bit(ends_, [&](unsigned n) { buffers[n] = {ends[n].input.values(), 8 * ends[n].input.size()}; });
  std::array<Context, max_threads> contexts;
  for_each_bit(threads_, [&](unsigned n) { contexts[n] = tile_.threads[n]; });

  LoggedRam ram(tile_.memory, code);
  std::uint64_t done = 0;
  for (; done < times && play_once(ram, buffers.data()); ++done) {
    ram.keep();
    for_each_bit(threads_, [&](unsigned n) { contexts[n].r = tile_.threads[n].r; });
    for_each_bit(ends_, [&](unsigned n) { ends[n].input.set_values(buffers[n].values); });
  }
  ram.undo();
  for_each_bit(threads_, [&](unsigned n) { static_cast<Context&>(tile_.threads[n]) = contexts[n]; });
  return done;
}

}  // namespace sim
