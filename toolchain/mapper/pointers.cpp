#include "toolchain/mapper/pointers.hpp"

#include <algorithm>

#include "isa/error.hpp"
#include "isa/xcore/table.hpp"

namespace toolchain::mapper {
namespace {

using isa::Address;
using isa::Op;

constexpr std::string_view group_prefix = "group:";

bool reads(const isa::Instruction& instruction, unsigned reg) {
  for (unsigned i = 0, mask = isa::row(instruction.op).read; mask != 0; ++i, mask >>= 1) {
    if ((mask & 1) && instruction.reg[i] == reg) return true;
  }
  return false;
}

// An address that goes straight into a thread, a vector or the like is no function pointer.
bool goes_to_hardware(std::span<const Item> following) {
  constexpr std::size_t window = 16;
  constexpr std::array hardware{Op::tinitpc, Op::tinitlr, Op::setv, Op::setkep, Op::setps, Op::setcp};
  bool handed_over = false;
  for (const Item& item : following.first(std::min(window, following.size()))) {
    const auto* code = item.fragment->as<fragment::Code>();
    if (code == nullptr) continue;
    const isa::Instruction& next = code->instruction;
    if (reads(next, 11) && std::ranges::count(hardware, next.op) == 0) return false;
    handed_over |= reads(next, 11);
    if (isa::written_registers(next) >> 11 & 1 || isa::row(next.op).flow != isa::Flow::next) break;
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

Pointers::Pointers(const Selection& selection, const Layout& layout, Values& values, const Atlas& atlas)
    : selection_(selection), values_(values), atlas_(atlas) {
  for (const OutputSection& section : layout.sections) {
    if (section.allocated()) find_taken(section);
  }
  everything_.targets = {taken_.begin(), taken_.end()};
  read_records();
}

void Pointers::find_taken(const OutputSection& section) {
  const bool is_list = section.name == ".ctors" || section.name == ".dtors";
  Place* list = is_list ? &place(0, std::string(group_prefix) + section.name) : nullptr;
  if (is_list) list->has_members = true;

  for (const Item& item : section.items) {
    const Expression* expression = value_made_by(item);
    const auto symbol = expression != nullptr ? expression->as_symbol() : std::nullopt;
    const auto value = symbol ? values_.of({item.member, *symbol}) : std::nullopt;
    if (!value || !value->is_address()) continue;
    const Address address{static_cast<isa::Word>(value->number)};
    const Item* target = atlas_.item_at(address);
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

Pointers::Place& Pointers::place(MemberId member, const std::string& name) {
  Place& found = places_[name.starts_with('.') ? fmt::format(".{}{}", member, name) : name];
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
    place(flow.member, text(flow, 1)).sources.push_back(&place(flow.member, text(flow, 0)));
  }
  for (const MemberRecord& call : selection_.records("fptrcall")) {
    if (const auto caller = subject(call))
      calls_[*caller].sources.push_back(&place(call.member, text(call, 1)));
  }
  for (const MemberRecord& member : selection_.records("fptrgroup")) {
    Place& group = place(member.member, std::string(group_prefix) + text(member, 1));
    group.has_members = true;
    const auto function = subject(member);
    if (function && taken_.contains(*function)) group.functions.push_back(*function);
  }

  std::set<Taking> unexplained = takings_;
  for (const MemberRecord& taking : selection_.records("fptrtaken")) {
    const auto function = subject(taking);
    if (!function || !taken_.contains(*function)) continue;
    unexplained.erase({*function, taking.member});
    place(taking.member, text(taking, 1)).functions.push_back(*function);
  }
  for (const auto& [function, member] : unexplained) untraced_.insert(function);
  for (const MemberRecord& type : selection_.records("fptrtype")) {
    const auto function = subject(type);
    if (function && untraced_.erase(*function) > 0)
      place(type.member, text(type, 1)).functions.push_back(*function);
  }
}

// What flows into a group is only the calls of members that may have been inlined. They add targets, but
// do not make the call any less one through the group. The trail stops at a place that is larger than asked.
Pointers::Trail Pointers::follow(const Place& calls, std::size_t largest) {
  Trail trail;
  std::set<std::pair<const Place*, bool>> seen;
  for (std::vector pending{std::pair(&calls, false)}; !pending.empty();) {
    const auto [next, in_group] = pending.back();
    pending.pop_back();
    if (next != &calls && next->functions.size() + next->sources.size() > largest) {
      trail.stops.emplace(next, in_group);
      continue;
    }
    const bool is_group = !next->group.empty();
    if (is_group && !in_group) trail.groups.insert(next->group);
    if (is_group && !next->has_members) trail.empty_group = next->group;
    trail.only_groups &= next == &calls || next->is_calls || is_group || in_group;
    trail.targets.insert(next->functions.begin(), next->functions.end());
    for (const Place* source : next->sources) {
      if (seen.emplace(source, in_group || is_group).second)
        pending.emplace_back(source, in_group || is_group);
    }
  }
  return trail;
}

Pointers::Reach Pointers::reach_from(const Place& calls) const {
  Trail trail = follow(calls, SIZE_MAX);
  if (!trail.only_groups) trail.targets.insert(untraced_.begin(), untraced_.end());
  return {{trail.targets.begin(), trail.targets.end()},
          trail.only_groups && trail.groups.size() == 1 ? *trail.groups.begin() : "",
          trail.empty_group};
}

// Many functions may call through one table. Their trails up to it are short and alike, so only the first
// of them need be followed to its end.
const Pointers::Reach& Pointers::reach(Address site) {
  constexpr std::size_t small_place = 16;
  const Located* caller = atlas_.symbol_before(site);
  const auto calls = caller == nullptr ? calls_.end() : calls_.find(caller->address());
  if (calls == calls_.end()) return everything_;
  const Reach*& known = reaches_[calls->first];
  if (known != nullptr) return *known;
  const auto [shared, is_new] = shared_reaches_.try_emplace(follow(calls->second, small_place));
  if (is_new) shared->second = reach_from(calls->second);
  return *(known = &shared->second);
}

}  // namespace toolchain::mapper
