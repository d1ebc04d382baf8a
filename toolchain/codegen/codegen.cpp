#include "toolchain/codegen/codegen.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <utility>

#include "isa/effect.hpp"
#include "isa/format/xc_names.hpp"
#include "toolchain/codegen/draft.hpp"
#include "toolchain/codegen/frames.hpp"
#include "toolchain/codegen/placement.hpp"
#include "toolchain/codegen/scheduler.hpp"
#include "toolchain/codegen/tail_calls.hpp"
#include "toolchain/codegen/writer.hpp"

namespace toolchain::codegen {
namespace {

using isa::Op;

// `bru` counts halfwords in single issue, so for a table of long branches LLVM doubles the index. In dual
// issue it counts words.
void halve_table_indices(Function& function) {
  for (Block& block : function.blocks) {
    if (block.operations.empty()) continue;
    Operation& jump = block.operations.back();
    if (jump.op() != Op::bru || jump.after.empty() || !jump.after.back().starts_with("\t.jmptable32"))
      continue;

    // The register may be needed again, so the other lane doubles it back.
    const std::uint8_t index = jump.instruction.reg[0];
    Operation halve{.position = jump.position};
    halve.become({.op = Op::shri, .reg = {index, index}, .imm = 1});
    jump.text = fmt::format("{{ shl r{0}, r{0}, 1; bru r{0} }}", index);
    jump.instruction.size = 4;
    block.operations.insert(block.operations.end() - 1, std::move(halve));
  }
}

// A copy of a small constant must wait a slot for it. A second `ldc` need not.
void repeat_constants(Function& function) {
  for (Block& block : function.blocks) {
    std::array<const Operation*, isa::xcore_abi.register_count()> constants{};
    for (Operation& operation : block.operations) {
      const isa::Instruction& i = operation.instruction;
      const bool is_plain = operation.statement == 0 && operation.symbol.empty();
      if (const Operation* source = constants[i.reg[1]]; is_plain && i.op == Op::addi && i.imm == 0 && source)
        operation.become({.op = source->op(), .reg = {i.reg[0]}, .imm = source->instruction.imm});
      for (unsigned reg = 0; reg < constants.size(); ++reg)
        if (operation.statement != 0 || isa::contains(changed_registers(i), reg)) constants[reg] = nullptr;
      if (is_plain && i.size == 2 && (i.op == Op::ldc || i.op == Op::mkmski))
        constants[i.reg[0]] = &operation;
    }
  }
}

std::size_t bytes_in(const Slots& slots) {
  std::size_t bytes = 0;
  for (const Slot& slot : slots) {
    if (slot.operations.empty()) continue;
    const Operation& first = *slot.operations.front();
    bytes += first.symbol.empty() || first.is_branch() ? first.instruction.size : 4;
  }
  return bytes;
}

class Finisher {
 public:
  Finisher(std::string_view text, const Settings& settings)
      : draft_(text, settings.chip.generation), settings_(settings) {
    // An `asm` statement that changes the mode needs the assembler to follow it, which `.issue_mode` would
    // stop.
    const bool asm_sets_mode = text.find("dualentsp") != text.npos && text.find(".issue_mode") == text.npos;
    can_choose_mode_ = settings.chip.dual_issue && !asm_sets_mode;
    std::string_view section;
    for (std::size_t line = 0; line < draft_.lines().size(); ++line) {
      const std::string_view top = draft_.lines()[line];
      if (top == "\t.text" || top.starts_with("\t.section")) section = top;
      for (const bool is_dual : {false, true}) {
        const std::string_view start = is_dual ? "# dual_issue " : "# single_issue ";
        if (top.starts_with(start)) wants_dual_issue_[top.substr(start.size())] = is_dual;
      }
      if (top.starts_with("\t.weak\t")) replaceable_.insert(top.substr(top.rfind('\t') + 1));
      if (const auto end = draft_.end_of_function(line)) {
        places_[top.substr(top.rfind(',') + 1)] = {section, line, *end};
        line = *end;
      }
    }
  }

  std::string run() && {
    bool is_first = true;
    for (std::size_t line = 0; line < draft_.lines().size(); ++line) {
      if (const auto end = draft_.end_of_function(line)) {
        // File-scope `asm` comes before the first function, and may have left the assembler in dual issue.
        if (std::exchange(is_first, false) && out_.find(".issue_mode") != out_.npos)
          out_ += "\t.issue_mode single\n";
        finish_function(line, *end);
        line = *end;
      }
      copy(line);
    }
    for (const std::string& callee : callees_) out_ += "\t.needs_entry " + callee + "\n";
    out_ += fmt::format("\t.producer \"xcc\", {}\n", settings_.chip.stack_alignment);
    return std::move(out_);
  }

 private:
  struct Place {
    std::string_view section;
    std::size_t first = 0, end = 0;  // lines
  };

  bool is_own(std::string_view name) const { return places_.contains(name) && !replaceable_.contains(name); }

  // A `bu` reaches 128 KiB. The mapper keeps a section's functions in order, so lines stand for distance.
  bool is_near(std::string_view caller, std::string_view callee) const {
    constexpr std::size_t lines_in_reach = 8000;
    if (!is_own(callee)) return false;
    const Place &from = places_.at(caller), &to = places_.at(callee);
    return from.section == to.section &&
           std::max(from.end, to.end) - std::min(from.first, to.first) < lines_in_reach;
  }

  void finish_function(std::size_t first, std::size_t end) {
    Function function = draft_.read_function(first, end);
    make_tail_calls(function, [&](std::string_view callee) { return is_near(function.name, callee); });
    if (!settings_.keep_idle_branches) drop_idle_branches(function);
    if (settings_.goal != Goal::debugging) wait_without_branches(function);
    if (!settings_.chip.dual_issue) return write_function(out_, function, one_by_one(function), Mode::only);

    start_with_entsp(function);
    if (settings_.goal != Goal::debugging) {
      keep_argument_room(function);
      pair_frame_accesses(function);
    }
    const Slots single = one_by_one(function);
    const std::optional<bool> wanted = wants_dual_issue(function.name, single);
    if (!function.is_opaque() && wanted.value_or(settings_.goal != Goal::debugging)) {
      Function copy = function;
      halve_table_indices(copy);
      repeat_constants(copy);
      Slots dual = schedule(copy, settings_, draft_.location_labels());
      lengthen_far_branches(dual, settings_.chip);
      if (wanted || is_better(dual, single, function.name)) return write_dual_issue(copy, dual);
    }
    write_function(out_, function, single, Mode::single);
  }

  // What is asked for by an attribute, or else by an option, or else by a bundle in the function's `asm`.
  std::optional<bool> wants_dual_issue(std::string_view name, const Slots& single) const {
    const auto is_bundle = [](const Slot& slot) {
      return !slot.operations.empty() && slot.operations[0]->form == Operation::Form::bundle;
    };
    if (!can_choose_mode_) return false;
    if (const auto asked = wants_dual_issue_.find(name); asked != wants_dual_issue_.end())
      return asked->second;
    return !settings_.dual_issue && std::ranges::any_of(single, is_bundle) ? true : settings_.dual_issue;
  }

  bool is_better(const Slots& dual, const Slots& single, std::string_view name) const {
    const auto is_used = [](const Slot& slot) { return !slot.operations.empty(); };
    // A loop that serves a port or a channel sets the rate of a signal, which is worth some room. So does a
    // case of a distributed task, which runs between the edges that its client makes.
    const bool sets_rate = transfers_in_loop(single) || isa::is_xc_case(name);
    if (settings_.goal == Goal::least_size || (settings_.goal == Goal::size && !sets_rate))
      return 4 * static_cast<std::size_t>(std::ranges::count_if(dual, is_used)) <= bytes_in(single);
    // Dual-issue code is larger and so is fetched more often, which takes back a small gain.
    return likely_slots(dual) * 20 < likely_slots(single) * 19;
  }

  void write_dual_issue(const Function& function, Slots& slots) {
    out_ += "\t.issue_mode dual\n";
    const bool starts_word = settings_.goal == Goal::speed && align_loops(slots, settings_.chip);
    write_function(out_, function, slots, Mode::dual, starts_word ? 1U << settings_.chip.fetch_bits : 0);
    out_ += "\t.issue_mode single\n";

    for (const Slot& slot : slots) {
      for (const std::string& mark : slot.marks)
        if (mark.ends_with(std::string(range_end_suffix) + ":"))
          split_.insert(mark.substr(0, mark.rfind('.')));
      for (const Operation* operation : slot.operations) {
        const bool leaves =
            operation->statement == 0 && operation->row().immediate == isa::OperandKind::offset;
        if (leaves && !operation->symbol.starts_with(".L") && !is_own(operation->symbol))
          callees_.insert(operation->symbol);
      }
    }
  }

  // Each entry of a location list starts with two addresses, a line each. One after -1 is a base instead.
  void copy(std::size_t index) {
    const std::string_view line = draft_.lines()[index];
    const std::size_t label = draft_.is_in_location_list(index) ? line.find("\t.L") : line.npos;
    const bool is_bound = label != line.npos && !line.starts_with("\t.short") &&
                          !line.starts_with("\t.section") && draft_.lines()[index - 1] != "\t.long\t-1";
    after_range_start_ = is_bound && !after_range_start_;
    const std::size_t end = std::min(line.find_first_of("- \t", label + 1), line.size());
    if (is_bound && split_.contains(line.substr(label + 1, end - label - 1))) {
      out_.append(line.substr(0, end)).append(after_range_start_ ? range_start_suffix : range_end_suffix);
      out_.append(line.substr(end)) += '\n';
    } else {
      out_.append(line) += '\n';
    }
  }

  Draft draft_;
  Settings settings_;
  bool can_choose_mode_ = false;
  std::map<std::string_view, bool> wants_dual_issue_;  // from the comments that XC's attributes become
  std::map<std::string_view, Place> places_;           // of the functions
  Names replaceable_;

  std::string out_;
  std::set<std::string> callees_;             // of dual-issue code, that were not compiled here
  std::set<std::string, std::less<>> split_;  // labels that scheduler.hpp has given a start and an end
  bool after_range_start_ = false;
};

}  // namespace

std::string finish(std::string_view draft, const Settings& settings) {
  return Finisher(draft, settings).run();
}

}  // namespace toolchain::codegen
