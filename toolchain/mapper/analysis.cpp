#include "toolchain/mapper/analysis.hpp"

#include <algorithm>

namespace toolchain::mapper {
namespace {

using isa::Address;
using isa::Resource;
using isa::StackMetadata;
using isa::Word;

// Addresses are gathered before any bound is known.
Values& without_bounds(Values& values) {
  values.take_bounds_from([](Bound) { return std::nullopt; });
  return values;
}

// The instructions alone do not always tell: an interrupt handler may start in dual issue, with no
// `dualentsp`.
std::map<Address, bool> issue_modes(const Layout& layout) {
  std::map<Address, bool> changes;
  bool is_dual = false;
  for (const OutputSection& section : layout.sections) {
    for (const Item& item : section.items) {
      const auto* code = item.fragment->as<fragment::Code>();
      if (code != nullptr && section.allocated() && code->dual_issue != is_dual)
        changes[item.address] = is_dual = code->dual_issue;
    }
  }
  return changes;
}

isa::MachineCode machine_code(const Layout& layout, const SymbolMap& symbol_map, const Pointers& pointers) {
  isa::MachineCode code{.generation = layout.generation, .dp = layout.dp(), .cp = layout.cp()};
  for (const OutputSection& section : layout.sections) {
    if (!section.allocated() || section.bytes.empty() || section.name == ".rv32.text") continue;
    code.regions.push_back(
        {section.address, section.bytes, section.executable(), (section.flags & Section::write) != 0});
  }
  for (const MappedSymbol& mapped : symbol_map.code_symbols()) {
    const bool typed = mapped.symbol.type == Symbol::Type::function;
    if (!code.is_code(mapped.address()) || (!typed && mapped.symbol.binding == Symbol::Binding::local))
      continue;
    isa::MachineCode::Function& function = code.functions[mapped.address()];
    function.size = std::max(function.size, mapped.symbol.size);
    function.typed |= typed;
  }
  code.labels_in_data = pointers.held_by_data();
  code.dual_issue_from = issue_modes(layout);
  return code;
}

}  // namespace

Analysis::Analysis(const Selection& selection, const Layout& layout, Values& values, Address entry)
    : selection_(selection),
      values_(without_bounds(values)),
      entry_(entry),
      symbol_map_(selection, layout, values),
      pointers_(selection, layout, values, symbol_map_),
      code_(machine_code(layout, symbol_map_, pointers_)),
      graph_(code_, *this, entry) {
  read_declarations();
  values.take_bounds_from([this](Bound wanted) { return bound(wanted); });

  // A cycle of calls is counted from the function by which it is first entered.
  for (const Resource resource : all_resources) graph_.peak(entry, resource);
}

void Analysis::read_declarations() {
  for (const MappedSymbol& function : symbol_map_.code_symbols()) {
    for (const Ref ref : selection_.declared_bounds(function.ref)) {
      const Symbol& symbol = selection_.symbol(ref);
      declarations_[{function.address(), as_bound(symbol.name)->resource}] = {
          ref.member, &symbol.value, StackMetadata::Source::set,
          selection_.module(ref.member).file(symbol.origin), symbol.origin.line};
    }
  }
  read_pragmas("stackcalls", StackMetadata::Source::stackcalls);
  read_pragmas("stackfunction", StackMetadata::Source::stackfunction);
}

// .stackfunction function, words [, "file", line]
void Analysis::read_pragmas(std::string_view directive, StackMetadata::Source source) {
  for (const MemberRecord& pragma : selection_.records(directive)) {
    const Module& module = selection_.module(pragma.member);
    const Record& record = *pragma.record;
    const Expression& words = module.expression(record, 1);
    const auto function = selection_.subject(pragma);
    const auto address = function ? entry_of(*function) : std::nullopt;
    if (!address) continue;

    // Where several files declare a function, the largest bound is the safe one.
    const Declaration* earlier = declaration(*address, Resource::stack_words);
    if (earlier != nullptr && earlier->source == source && earlier->value->as_number() > words.as_number())
      continue;
    const bool has_position = record.arguments.size() > 2;
    declarations_[{*address, Resource::stack_words}] = {
        pragma.member, &words, source, has_position ? module.text(record, 2) : module.file(record.origin),
        has_position ? module.number(record, 3) : record.origin.line};
  }
}

std::optional<Address> Analysis::entry_of(Ref function) {
  const auto value = values_.of(function);
  if (!value || !value->is_address() || !code_.is_code(Address(value->number))) return std::nullopt;
  return Address(value->number);
}

std::optional<Word> Analysis::bound(Bound bound) {
  const auto address = entry_of(bound.function);
  return address ? graph_.peak(*address, bound.resource) : std::nullopt;
}

const Analysis::Declaration* Analysis::declaration(Address function, Resource resource) const {
  const auto found = declarations_.find({function, resource});
  return found == declarations_.end() ? nullptr : &found->second;
}

bool Analysis::declares(Address function, Resource resource) {
  return declaration(function, resource) != nullptr;
}

std::optional<Word> Analysis::declared(Address function, Resource resource) {
  const Declaration& given = *declaration(function, resource);
  const auto value = values_.of(given.member, *given.value);
  if (!value) return std::nullopt;
  return std::clamp<std::int64_t>(value->number, 0, INT32_MAX);
}

std::optional<isa::FunctionLists> Analysis::targets(Address site) {
  const Pointers::CallTargets& found = reach(site);
  if (!found.empty_group.empty()) return std::nullopt;
  isa::FunctionLists lists;
  for (const std::vector<Address>* list : found.lists()) {
    if (!list->empty()) lists.emplace_back(*list);
  }
  return lists;
}

std::vector<Address> Analysis::deepest_path(Address function) {
  std::vector<Address> path{function};
  for (isa::StackNeed need;
       (need = graph_.stack(path.back())).words && need.reason == isa::StackNeed::Reason::callee;)
    path.push_back(need.callee);
  return path;
}

std::set<Address> Analysis::functions() {
  std::vector<Address> pending{entry_};
  for (const auto& [address, function] : code_.functions) pending.push_back(address);
  std::set<Address> found;
  std::set<const Address*> lists;
  while (!pending.empty()) {
    const Address next = pending.back();
    pending.pop_back();
    if (!code_.is_code(next) || !found.insert(next).second) continue;
    const isa::Routine& routine = graph_.routine(next);
    for (const isa::Spawn& spawn : routine.spawns) pending.push_back(spawn.entry);
    for (const isa::Call& call : routine.calls) {
      for (const isa::FunctionList list : graph_.callees(call).value_or(isa::FunctionLists{})) {
        if (lists.insert(list.data()).second) pending.insert(pending.end(), list.begin(), list.end());
      }
    }
  }
  return found;
}

// A thread may be given both a pc and an lr. Its job is the one that needs more stack.
void Analysis::add_children(const isa::Routine& parent, StackMetadata& metadata) {
  if (parent.spawns.empty()) return;
  std::set<Address> starts;  // of `par`s: each is the first `msync` after its children are set up
  for (const auto& [pc, step] : parent.steps) {
    if (step.instruction.op == isa::Op::msync) starts.insert(pc);
  }

  using ByDepth = std::map<isa::SignedWord, const isa::Spawn*>;
  std::map<Address, ByDepth> pars;
  for (const isa::Spawn& spawn : parent.spawns) {
    const auto start = starts.upper_bound(spawn.site);
    if (!spawn.depth || start == starts.end() || parent.steps.at(*start).depth() <= spawn.depth) continue;
    const isa::Spawn*& job = pars[*start][*spawn.depth];
    const auto need = [&](const isa::Spawn* one) {
      return graph_.stack(one->entry).words.value_or(~Word{0});
    };
    if (job == nullptr || need(&spawn) > need(job)) job = &spawn;
  }
  for (const auto& [start, children] : pars) {
    for (auto child = children.begin(); child != children.end(); ++child) {
      const auto below = std::next(child);
      const isa::SignedWord floor = below == children.end() ? *parent.steps.at(start).depth() : below->first;
      metadata.children.push_back(
          {parent.entry, child->second->site, child->second->entry, Word(floor - child->first)});
    }
  }
}

StackMetadata Analysis::metadata() {
  StackMetadata metadata{.main_stack_words = graph_.stack(entry_).words};
  std::set<Address> indirect_sites;
  for (const Address address : functions()) {
    const isa::StackNeed need = graph_.stack(address);
    StackMetadata::Function function{.entry = address, .words = need.words, .frame = need.frame};
    if (need.reason == isa::StackNeed::Reason::callee) function.deepest_callee = need.callee;
    if (const Declaration* given = declaration(address, Resource::stack_words)) {
      function.source = given->source;
      function.file = given->file;
      function.line = given->line;
    }
    metadata.functions.push_back(std::move(function));

    const isa::Routine& routine = graph_.routine(address);
    add_children(routine, metadata);
    for (const isa::Call& call : routine.calls) {
      if (!call.target) indirect_sites.insert(call.site);
    }
  }
  std::map<const std::vector<Address>*, Word> numbers;
  for (const Address site : indirect_sites) {
    const Pointers::CallTargets& reached = reach(site);
    for (const std::vector<Address>* list : reached.lists()) {
      const auto [number, is_new] = numbers.try_emplace(list, numbers.size());
      if (is_new) metadata.target_lists.push_back(*list);
      metadata.indirect_calls.push_back({site, reached.group, number->second});
    }
  }
  return metadata;
}

}  // namespace toolchain::mapper
