#include "isa/analysis/routine.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "isa/analysis/data_flow.hpp"
#include "isa/analysis/idioms.hpp"
#include "isa/analysis/selects.hpp"
#include "isa/xcore/effect.hpp"
#include "isa/xcore/table.hpp"

namespace isa {
namespace {

using Kind = Known::Kind;

constexpr Word enables_events_or_interrupts = 3;  // bits of sr

// Paths may meet with sp in different places. If one place keeps getting deeper, a loop is to blame.
constexpr int max_deepenings = 16;

bool calls(Flow flow) { return flow == Flow::call || flow == Flow::indirect_call; }
bool jumps(Flow flow) { return flow == Flow::jump || flow == Flow::branch || flow == Flow::indirect_jump; }

// The address of a load or a store of one word at a fixed distance from `base`.
std::optional<Sum> word_near(const Effect& effect, unsigned base) {
  const auto& access = effect.access;
  const bool is_near =
      access && access->bytes == 4 && access->address && access->address->is_fixed_offset_from(base);
  return is_near ? access->address : std::nullopt;
}

// `ldc` loads only 16 bits, so hand-written code puts an address together with `shl` and `or`.
std::optional<Word> assembled_constant(const Instruction& i, const RegisterValues& before) {
  if (i.op != Op::shli && i.op != Op::or_) return std::nullopt;
  const Known b = before.reg[i.reg[1]], c = i.op == Op::or_ ? before.reg[i.reg[2]] : Known::constant(i.imm);
  if (!b.is(Kind::constant) || !c.is(Kind::constant)) return std::nullopt;
  return i.op == Op::or_ ? b.value | c.value : Word(std::uint64_t{b.value} << c.value);
}

// Finds the threads that a routine starts, given its steps in order of address.
class SpawnFinder {
 public:
  SpawnFinder(const MachineCode& code, std::vector<Spawn>& spawns) : code_(code), spawns_(spawns) {}

  void add(Address pc, const Step& step) {
    const Op op = step.instruction.op;
    Child& child = children_[step.instruction.reg[0]];
    const Known value = step.reg[step.instruction.reg[1]];
    if (op == Op::getst || op == Op::getr) {
      child = {};
    } else if (op == Op::tinitsp && value.is(Kind::stack)) {
      // A thread's registers are set in any order, so its sp also applies to the spawns that came before.
      child.depth = -SignedWord(value.value) / 4;
      for (const std::size_t index : child.spawns) spawns_[index].depth = child.depth;
    } else if ((op == Op::tinitpc || op == Op::tinitlr) && value.is(Kind::constant) &&
               code_.is_code(Address{value.value})) {
      child.spawns.push_back(spawns_.size());
      spawns_.push_back({pc, Address{value.value}, op == Op::tinitlr, child.depth});
    }
  }

 private:
  struct Child {
    std::optional<SignedWord> depth;
    std::vector<std::size_t> spawns;  // indices into `spawns_`
  };

  const MachineCode& code_;
  std::vector<Spawn>& spawns_;
  std::array<Child, 16> children_;  // by the register that holds the thread's id
};

class RoutineWalker {
 public:
  RoutineWalker(const MachineCode& code, Address entry, const WalkOptions& options)
      : code_(code), options_(options), routine_{.entry = entry}, end_(code.end_of(entry)) {
    const auto own = code.functions.find(entry);
    has_size_ = own != code.functions.end() && own->second.size > 0;
    labels_.insert(code.labels_in_data.upper_bound(entry),
                   code.labels_in_data.lower_bound(std::max(end_, entry + 1)));
    has_labels_in_data_ = !labels_.empty();
  }

  Routine walk() && {
    Step first;
    first.reg[reg_sp] = {Kind::stack};
    first.reg[reg_lr] = {Kind::return_address};
    flow_.solve(routine_.entry, first, [&](Address pc, Step& step) { visit(pc, step); });
    routine_.steps = std::move(flow_).states();
    connect_dispatches();

    SpawnFinder spawn_finder(code_, routine_.spawns);
    for (const auto& [pc, step] : routine_.steps) {
      routine_.own_words = std::max<std::int64_t>(routine_.own_words, words_reached(pc, step));
      const bool is_tail = jumps(row(step.instruction.op).flow) && step.depth() == 0;
      if (is_call(pc, step)) routine_.calls.push_back({pc, target(pc, step), step.depth(), is_tail});
      spawn_finder.add(pc, step);
    }
    return std::move(routine_);
  }

 private:
  void visit(Address pc, Step& step) {
    step.instruction = code_.instruction_at(pc);
    RegisterValues after = step;
    code_.for_each_completed(pc, [&](Address at, const Instruction& i) { execute(at, i, step, after); });

    std::vector<Address> next = successors(pc, step);
    std::erase_if(next, [&](Address to) { return !code_.is_code(to); });
    for (const Address to : next) arrive(to, after);
    routine_.graph.set_successors(pc, std::move(next));
    note_label(pc, step);
    note_dispatch(pc, step, after);
  }

  void arrive(Address pc, const RegisterValues& values) {
    flow_.arrive(pc, Step{values}, [&](Step& there, RegisterValues arriving) {
      if (arriving.depth() > there.depth() && ++deepenings_[pc] > max_deepenings) {
        arriving.reg[reg_sp] = {Kind::dynamic_stack};
        grows(pc);
      }
      return there.join(arriving);
    });
  }

  void grows(Address pc) {
    if (!routine_.grows_at) routine_.grows_at = pc;
  }

  // What an instruction does to the registers

  void execute(Address pc, const Instruction& i, const RegisterValues& before, RegisterValues& after) {
    const Effect effect = effect_of(i);
    const Known value = result(pc, i, effect, before);
    for (unsigned r = 0; r < after.reg.size(); ++r) {
      if (contains(effect.writes, r))
        after.reg[r] = !effect.assignment || effect.assignment->reg == r ? value : Known{};
    }
    if (effect.assignment && effect.assignment->value.scale < 0)
      has_dynamic_alloca_ |= value.is(Kind::dynamic_stack);

    if (const auto address = word_near(effect, reg_sp); address && effect.access->is_store) {
      const unsigned stored = effect.access->registers[0];
      const Known slot = before.value_of(*address);
      if (stored != no_register && before.reg[stored].is(Kind::return_address) && slot.is(Kind::stack))
        after.saved_lr = SignedWord(slot.value);
    }

    const bool only_moves_sp = effect.assignment && effect.assignment->value.is_fixed_offset_from(reg_sp);
    if (row(i.op).stack == StackEffect::swap) {
      after.reg[reg_sp] = {};
    } else if (contains(effect.writes, reg_sp) && !only_moves_sp) {
      after.reg[reg_sp] = replaced_sp(pc, value, before);
    }

    if (!calls(row(i.op).flow)) return;
    makes_calls_ = true;
    for (unsigned r = 0; r < after.reg.size(); ++r) {
      if (contains(idioms::caller_saved, r)) after.reg[r] = {};
    }
  }

  Known result(Address pc, const Instruction& i, const Effect& effect, const RegisterValues& before) const {
    if (i.op == Op::ldap) return Known::constant(raw(offset_target(pc, i)));
    if (i.op == Op::getr) return {Kind::resource, i.imm};
    if (const auto word = assembled_constant(i, before)) return Known::constant(*word);
    if (effect.assignment) {
      // dp and cp are taken to keep the values that the start-up code gave them.
      const Sum& sum = effect.assignment->value;
      if (sum.is_fixed_offset_from(reg_dp)) return Known::constant(raw(code_.dp) + sum.offset);
      if (sum.is_fixed_offset_from(reg_cp)) return Known::constant(raw(code_.cp) + sum.offset);
      return before.value_of(sum);
    }
    if (const auto address = word_near(effect, reg_cp)) {
      const auto word = code_.constant_at(code_.cp + address->offset);
      return word ? Known::constant(*word) : Known{};
    }
    const auto address = word_near(effect, reg_sp);
    const bool reloads_lr =
        address && before.saved_lr && before.value_of(*address) == Known{Kind::stack, Word(*before.saved_lr)};
    return reloads_lr ? Known{Kind::return_address} : Known{};
  }

  // What sp holds after it is given a value from a register or from memory.
  Known replaced_sp(Address pc, Known value, const RegisterValues& before) {
    const Known old = before.reg[reg_sp];

    // `alloca(16)`, in a function with a frame pointer, or the end of such a function.
    if (value.is(Kind::stack)) {
      const bool has_frame = old.is(Kind::stack) && before.reg[idioms::frame_pointer].is(Kind::stack);
      has_fixed_alloca_ |= has_frame && SignedWord(value.value) < SignedWord(old.value);
      return value;
    }
    // `alloca(n)`. At -O0 the new sp may have been through memory on its way here, and so be unknown.
    if (value.is(Kind::dynamic_stack) || has_dynamic_alloca_) {
      grows(pc);
      return {Kind::dynamic_stack};
    }
    // The end of a block that had an `alloca(16)` restores a saved sp. We suppose that it gives nothing back.
    if (has_fixed_alloca_) return old;
    // `_start` makes the first stack.
    if (options_.sets_up_stack) return {Kind::stack};
    // `longjmp`, or a scheduler, has moved to a stack that is not this routine's.
    return {};
  }

  // Where control goes

  // The address that a call or a jump goes to, if it is known.
  std::optional<Address> target(Address pc, const Step& step) const {
    const Instruction& i = step.instruction;
    if (row(i.op).immediate == OperandKind::offset) return offset_target(pc, i);

    // `bla cp[u]` and `blat u` read it from a table, and `bla a` and `bau a` from a register.
    std::optional<Word> word;
    if (const auto table = effect_of(i).access) {
      const Sum& sum = *table->address;
      const Known entry =
          sum.base == reg_cp ? Known::constant(raw(code_.cp) + sum.offset) : step.value_of(sum);
      if (entry.is(Kind::constant)) word = code_.constant_at(Address{entry.value});
    } else if (step.reg[i.reg[0]].is(Kind::constant)) {
      word = step.reg[i.reg[0]].value;
    }
    return word ? std::optional(Address{*word}) : std::nullopt;
  }

  bool is_separate_function(Address to, const Step& step) const {
    if (to == routine_.entry) return false;
    const auto function = code_.functions.find(to);
    if (function != code_.functions.end() && function->second.typed && step.depth() == 0) return true;
    return options_.is_separate_function && options_.is_separate_function(to);
  }

  bool is_computed_jump(Address pc, const Step& step) const {
    return step.instruction.op == Op::bau && !target(pc, step) &&
           !step.reg[step.instruction.reg[0]].is(Kind::return_address);
  }

  bool falls_through(Address pc, const Instruction& i) const {
    const Flow flow = row(i.op).flow;
    const Address next = pc + i.size;
    if (has_size_ && next == end_) return false;
    // A call to `exit` does not return, and the last `ssync` of a thread does not end.
    if (calls(flow)) return !idioms::starts_function(code_, next);
    if (i.op == Op::ssync) return !idioms::ends_thread(code_, pc) && !idioms::starts_function(code_, next);
    return flow == Flow::next || flow == Flow::branch;
  }

  std::vector<Address> successors(Address pc, const Step& step) const {
    const Flow flow = row(step.instruction.op).flow;
    const Address next = pc + step.instruction.size;
    if (flow == Flow::table_jump) return idioms::jump_table_entries(code_, next, end_);

    std::vector<Address> found;
    if (falls_through(pc, step.instruction)) found.push_back(next);
    const auto to = jumps(flow) ? target(pc, step) : std::nullopt;
    if (to && !is_separate_function(*to, step)) found.push_back(*to);
    return found;
  }

  // A `select` waits for an event and a computed `goto` jumps through a register. We call either a
  // *dispatch*, and suppose that it may lead to any label whose address the routine takes. When all the
  // instructions have been found, we can often tell which labels belong to which select.

  void note_label(Address pc, const Step& step) {
    const Instruction& i = step.instruction;
    std::optional<Address> label;
    if (i.op == Op::setv && step.reg[11].is(Kind::constant)) label = Address{step.reg[11].value};
    if (i.op == Op::ldap) {
      const Address taken = offset_target(pc, i);
      if (taken > routine_.entry && taken < end_ && !idioms::takes_thread_entry(code_, pc)) label = taken;
    }
    if (!label || !code_.is_code(*label) || (options_.is_handler && options_.is_handler(*label))) return;
    taken_labels_[pc] = *label;
    if (labels_.insert(*label).second && after_dispatch_) arrive(*label, *after_dispatch_);
  }

  void note_dispatch(Address pc, const Step& step, const RegisterValues& after) {
    const Instruction& i = step.instruction;
    const bool waits = i.op == Op::waiteu || i.op == Op::waitet || i.op == Op::waitef ||
                       (i.op == Op::setsr && (i.imm & enables_events_or_interrupts) != 0);
    if (!waits && !is_computed_jump(pc, step)) return;
    dispatches_.insert(pc);
    if (!after_dispatch_) {
      after_dispatch_ = after;
    } else if (!after_dispatch_->join(after)) {
      return;
    }
    for (const Address label : labels_) arrive(label, *after_dispatch_);
  }

  void connect_dispatches() {
    const bool may_match = dispatches_.size() > 1 && !has_labels_in_data_;
    const auto cases = may_match ? match_cases(routine_, taken_labels_, dispatches_) : std::nullopt;
    if (!cases)
      return routine_.graph.set_shared_successors(std::move(dispatches_), {labels_.begin(), labels_.end()});
    for (const auto& [wait, labels] : *cases) {
      for (const Address label : labels) routine_.graph.add_edge(wait, label);
    }
  }

  // What the routine needs, once the fixed point is found

  // The lowest word of the stack that the instruction reaches, counted as a number of words needed.
  std::int64_t words_reached(Address pc, const Step& step) const {
    if (!step.depth()) return 0;
    const Instruction& i = step.instruction;
    const std::int64_t depth = *step.depth();
    if (row(i.op).stack == StackEffect::enter || row(i.op).stack == StackEffect::extend) return depth + i.imm;

    const Effect effect = effect_of(i);
    const Sum sp{reg_sp};
    const bool stores_at_sp = effect.access && effect.access->is_store && effect.access->address == sp;
    const bool points_at_sp = effect.assignment && effect.assignment->value == sp &&
                              effect.assignment->reg != reg_sp &&
                              idioms::takes_variable_address(code_, pc, makes_calls_);
    return depth + (stores_at_sp || points_at_sp);
  }

  // A jump out of the routine is a tail call. One through a register is too, if it can be no `goto`.
  bool is_call(Address pc, const Step& step) const {
    const Flow flow = row(step.instruction.op).flow;
    if (!jumps(flow)) return calls(flow);
    const auto to = target(pc, step);
    return to ? is_separate_function(*to, step)
              : is_computed_jump(pc, step) && labels_.empty() && step.depth();
  }

  const MachineCode& code_;
  const WalkOptions& options_;
  Routine routine_;
  Address end_;
  bool has_size_ = false;  // its symbol says where it ends

  DataFlow<Address, Step> flow_;
  std::map<Address, int> deepenings_;
  bool makes_calls_ = false;
  bool has_dynamic_alloca_ = false;
  bool has_fixed_alloca_ = false;

  std::set<Address> labels_;
  std::map<Address, Address> taken_labels_;  // by the instruction that takes each
  bool has_labels_in_data_ = false;
  std::set<Address> dispatches_;
  std::optional<RegisterValues> after_dispatch_;  // what holds after every one of them
};

}  // namespace

Routine walk_routine(const MachineCode& code, Address entry, const WalkOptions& options) {
  return RoutineWalker(code, entry, options).walk();
}

}  // namespace isa
