#include "toolchain/mapper/pointers.hpp"

#include <algorithm>

#include "isa/error.hpp"
#include "isa/xcore/effect.hpp"
#include "isa/xcore/table.hpp"

namespace toolchain::mapper {
namespace {

using isa::Address;
using isa::Op;

constexpr std::string_view group_prefix = "group:";
constexpr std::size_t small_set = 16;

// Whether the address that an `ldap` leaves in r11 is used only to jump, start a thread, set a vector or the
// like. Then it is no function pointer. This looks at fragments, since the bytes cannot tell code from data.
bool goes_to_hardware(std::span<const Item> following) {
  constexpr std::array hardware{Op::tinitpc, Op::tinitlr, Op::setv, Op::setkep,
                                Op::setps,   Op::setcp,   Op::bau};
  bool handed_over = false;
  for (const Item& item : following) {
    const auto* code = item.fragment->as<fragment::Code>();
    if (code == nullptr) continue;
    const Op op = code->instruction.op;
    const isa::Effect effect = effect_of(code->instruction);
    if (isa::contains(effect.reads, 11)) {
      if (std::ranges::count(hardware, op) == 0) return false;
      handed_over = true;
    }
    if (isa::contains(effect.writes, 11) || isa::row(op).flow != isa::Flow::next) break;
  }
  return handed_over;
}

// The expression that the item turns into a value, and not into a branch.
const Expression* value_made_by(const Item& item) {
  if (const auto* data = item.fragment->as<fragment::Data>()) return &data->value;
  const auto* code = item.fragment->as<fragment::Code>();
  return code != nullptr && code->instruction.op == Op::ldap ? &code->operand : nullptr;
}

}  // namespace

Pointers::Pointers(const Selection& selection, const Layout& layout, Values& values,
                   const SymbolMap& symbol_map)
    : selection_(selection), values_(values), symbol_map_(symbol_map) {
  for (const OutputSection& section : layout.sections) {
    if (section.allocated()) find_taken(section);
  }
  everything_.targets = {taken_.begin(), taken_.end()};
  read_records();
  // A library may have a group for callbacks that this program does not use. So an empty group is a mistake
  // only if some function looks as if it was meant to be in it.
  if (members_of_uncalled_groups().empty()) {
    for (auto& [name, set] : sets_) set.has_members = true;
  }
  shorten_chains();
}

void Pointers::find_taken(const OutputSection& section) {
  const bool is_list = section.name == ".ctors" || section.name == ".dtors";
  PointsToSet* list = is_list ? &set_named(0, std::string(group_prefix) + section.name) : nullptr;
  if (is_list) list->has_members = true;

  for (const Item& item : section.items) {
    const Expression* expression = value_made_by(item);
    const auto symbol = expression != nullptr ? expression->as_symbol() : std::nullopt;
    const auto value = symbol ? values_.of({item.member, *symbol}) : std::nullopt;
    if (!value || !value->is_address()) continue;
    const Address address{static_cast<isa::Word>(value->number)};
    const Item* target = symbol_map_.item_at(address);
    if (target == nullptr || !target->fragment->as<fragment::Code>()) continue;

    if (item.fragment->as<fragment::Data>()) {
      held_by_data_.insert(address);
    } else if (goes_to_hardware({&item + 1, section.items.data() + section.items.size()})) {
      continue;
    }
    if (selection_.symbol({item.member, *symbol}).is_private()) continue;
    taken_.insert(address);
    if (is_list) {
      list->functions.push_back(address);
    } else {
      takings_.emplace(address, item.member);
    }
  }
}

Pointers::PointsToSet& Pointers::set_named(MemberId member, const std::string& name) {
  PointsToSet& found = sets_[name.starts_with('.') ? fmt::format(".{}{}", member, name) : name];
  if (name.starts_with(group_prefix)) found.group = name.substr(group_prefix.size());
  found.is_calls = name.starts_with(".calls:");
  return found;
}

std::optional<Address> Pointers::subject(const MemberRecord& record) {
  const auto function = selection_.subject(record);
  const auto value = function ? values_.of(*function) : std::nullopt;
  return value && value->is_address() ? std::optional(Address(value->number)) : std::nullopt;
}

void Pointers::read_records() {
  const auto text = [&](const MemberRecord& record, std::size_t index) -> const std::string& {
    return selection_.module(record.member).text(*record.record, index);
  };
  for (const MemberRecord& flow : selection_.records("fptrflow")) {
    set_named(flow.member, text(flow, 1)).sources.push_back(&set_named(flow.member, text(flow, 0)));
  }
  for (const MemberRecord& call : selection_.records("fptrcall")) {
    if (const auto caller = subject(call))
      calls_[*caller].sources.push_back(&set_named(call.member, text(call, 1)));
  }
  for (const MemberRecord& member : selection_.records("fptrgroup")) {
    PointsToSet& group = set_named(member.member, std::string(group_prefix) + text(member, 1));
    group.has_members = true;
    const auto function = subject(member);
    if (function && taken_.contains(*function)) group.functions.push_back(*function);
  }

  std::set<Taking> unexplained = takings_;
  for (const MemberRecord& taking : selection_.records("fptrtaken")) {
    const auto function = subject(taking);
    if (!function || !taken_.contains(*function)) continue;
    unexplained.erase({*function, taking.member});
    set_named(taking.member, text(taking, 1)).functions.push_back(*function);
  }
  for (const auto& [function, member] : unexplained) untraced_.insert(function);
  for (const MemberRecord& type : selection_.records("fptrtype")) {
    const auto function = subject(type);
    if (function && untraced_.erase(*function) > 0)
      set_named(type.member, text(type, 1)).functions.push_back(*function);
  }
}

std::map<Address, std::string> Pointers::members_of_uncalled_groups() const {
  std::set<const PointsToSet*> used;
  for (const auto& [name, set] : sets_) used.insert(set.sources.begin(), set.sources.end());
  for (const auto& [function, set] : calls_) used.insert(set.sources.begin(), set.sources.end());
  std::map<Address, std::string> members;
  for (const auto& [name, set] : sets_) {
    if (set.group.empty() || set.group.starts_with('.') || used.contains(&set)) continue;
    for (const Address function : set.functions) members[function] = std::max(members[function], set.group);
  }
  return members;
}

// A source that holds all that this set does, if that is easy to see.
Pointers::PointsToSet* Pointers::PointsToSet::equal_source() {
  if (!functions.empty() || !group.empty() || is_calls || sources.size() > small_set) return nullptr;
  for (PointsToSet* source : sources) {
    const auto feeds_source = [&](const PointsToSet* other) {
      return other == source ||
             (source->sources.size() <= small_set && std::ranges::count(source->sources, other) > 0);
    };
    if (source->group.empty() && !source->is_calls && std::ranges::all_of(sources, feeds_source))
      return source;
  }
  return nullptr;
}

// A pointer that is passed down through N functions is in a chain of N equal sets. If each function calls it,
// following each to the far end would take N * N steps. So links go straight to the far end instead.
void Pointers::shorten_chains() {
  std::unordered_map<const PointsToSet*, PointsToSet*> far_end;
  for (auto& [name, root] : sets_) {
    if (!far_end.emplace(&root, &root).second) continue;
    for (std::vector<std::pair<PointsToSet*, std::size_t>> path{{&root, 0}}; !path.empty();) {
      const auto [set, next] = path.back();
      if (next < set->sources.size()) {
        ++path.back().second;
        if (PointsToSet* source = set->sources[next]; far_end.emplace(source, source).second)
          path.emplace_back(source, 0);
        continue;
      }
      for (PointsToSet*& source : set->sources) source = far_end[source];
      if (PointsToSet* equal = set->equal_source()) far_end[set] = equal;
      path.pop_back();
    }
  }
}

// In objects of release 0.1, the calls of a group's members flow into the group, in case they were inlined.
// They add targets, but do not make the call any less one through the group. The search stops at a set that
// is larger than asked.
Pointers::Search Pointers::follow(std::set<Visit> seen, std::size_t largest) {
  Search search;
  for (std::vector<Visit> pending(seen.begin(), seen.end()); !pending.empty();) {
    const auto [next, in_group] = pending.back();
    pending.pop_back();
    if (next->functions.size() + next->sources.size() > largest) {
      search.stops.emplace(next, in_group);
      continue;
    }
    const bool is_group = !next->group.empty();
    if (is_group && !in_group) search.groups.insert(next->group);
    if (is_group && !next->has_members) search.empty_group = std::max(search.empty_group, next->group);
    search.only_groups &= next->is_calls || is_group || in_group;
    search.targets.insert(next->functions.begin(), next->functions.end());
    for (const PointsToSet* source : next->sources) {
      if (seen.emplace(source, in_group || is_group).second)
        pending.emplace_back(source, in_group || is_group);
    }
  }
  return search;
}

const Pointers::Remainder& Pointers::remainder_of(const Search& near) {
  const auto [known, is_new] = remainders_.try_emplace({near.stops, near.only_groups});
  if (!is_new) return known->second;
  Search far = follow(near.stops, SIZE_MAX);
  far.only_groups &= near.only_groups;
  if (!far.only_groups) far.targets.insert(untraced_.begin(), untraced_.end());
  return known->second = {far, {far.targets.begin(), far.targets.end()}};
}

Pointers::CallTargets Pointers::complete(const Search& near) {
  constexpr std::size_t longest_copied = 64;
  const Remainder& far = remainder_of(near);
  CallTargets reach{.empty_group = std::max(near.empty_group, far.search.empty_group)};

  std::set<std::string> groups = near.groups;
  groups.insert(far.search.groups.begin(), far.search.groups.end());
  if (far.search.only_groups && groups.size() == 1) reach.group = *groups.begin();

  // If each of many functions calls through one table and also through a pointer of its own, a copy of the
  // table for each would make the work, and the executable, grow with the square of the program.
  std::set<Address> targets = near.targets;
  if (far.targets.size() > longest_copied) {
    reach.more_targets = &far.targets;
  } else {
    targets.insert(far.targets.begin(), far.targets.end());
  }
  reach.targets = {targets.begin(), targets.end()};
  return reach;
}

// Many functions may call through one table. Their searches up to it are short and alike, so only the first
// of them need be followed to its end.
const Pointers::CallTargets& Pointers::reach(Address site) {
  const MappedSymbol* caller = symbol_map_.symbol_before(site);
  const auto calls = caller == nullptr ? calls_.end() : calls_.find(caller->address());
  if (calls == calls_.end()) return everything_;
  const CallTargets*& known = reaches_[calls->first];
  if (known != nullptr) return *known;
  std::set<Visit> starts;
  for (const PointsToSet* source : calls->second.sources) {
    if (source->is_calls && source->sources.empty())
      return *(known = &everything_);  // the source has no such call
    starts.emplace(source, false);
  }
  const auto [shared, is_new] = shared_reaches_.try_emplace(follow(std::move(starts), small_set));
  if (is_new) shared->second = complete(shared->first);
  return *(known = &shared->second);
}

}  // namespace toolchain::mapper
