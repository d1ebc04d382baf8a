#include "toolchain/mapper/selection.hpp"

#include <algorithm>

#include "isa/error.hpp"
#include "isa/format/xc_names.hpp"
#include "toolchain/object/entries.hpp"

namespace toolchain::mapper {
namespace {

using Binding = Symbol::Binding;
using Definition = Symbol::Definition;

enum class Strength { weak, common, strong };

Strength strength(const Symbol& symbol) {
  if (symbol.binding == Binding::weak) return Strength::weak;
  return symbol.definition == Definition::common ? Strength::common : Strength::strong;
}

bool is_local_definition(const Symbol& symbol) {
  return symbol.binding == Binding::local && symbol.definition != Definition::none;
}

template <typename Map>
const typename Map::mapped_type& at_or_empty(const Map& map, std::string_view key) {
  static const typename Map::mapped_type empty;
  const auto found = map.find(key);
  return found == map.end() ? empty : found->second;
}

template <typename Entry>
Entry take_last(std::vector<Entry>& stack) {
  const Entry last = stack.back();
  stack.pop_back();
  return last;
}

}  // namespace

// A member that is drawn in may replace a weak definition that was already followed, so the marking starts
// afresh until it draws in nothing more.
Selection::Selection(Inputs& inputs, const Roots& roots) : inputs_(inputs) {
  for (const Module* object : roots.objects) load(*object, false);
  if (roots.main) main_ = {member_of(*roots.main->module), roots.main->symbol};
  for (MemberId loaded = 0; std::exchange(loaded, size()) != size();) mark_all(roots);
}

void Selection::load(const Module& module, bool from_archive) {
  const MemberId member = size();
  if (!member_ids_.emplace(&module, member).second) return;
  members_.push_back({&module, from_archive, std::vector<bool>(module.blocks.size()),
                      std::vector<bool>(module.object.symbols.size())});

  for (SymbolId id = 0; id < module.object.symbols.size(); ++id) {
    const Symbol& symbol = module.symbol(id);
    if (symbol.definition == Definition::none || symbol.binding == Binding::local) continue;
    define({member, id});
    if (const auto bound = as_bound(symbol.name)) bounds_[bound->function].push_back({member, id});
  }
  for (BlockId block = 0; block < module.blocks.size(); ++block)
    sections_[module.blocks[block].section->name].blocks.emplace_back(member, block);
  for (const auto& [keeper, block] : module.followers) {
    const Symbol& symbol = module.symbol(keeper);
    if (symbol.definition == Definition::none) followers_[symbol.name].emplace_back(member, block);
  }
  for (const Record& record : module.object.records) {
    records_[record.directive].push_back({member, &record});
    if (record.directive != "add_to_set") continue;
    sets_[module.symbol(module.named(record, 0)).name].push_back({member, &record});
  }
}

// A program may define a function that the library also has, even one that shares a member with others.
void Selection::define(Ref ref) {
  const Symbol& added = symbol(ref);
  const auto [place, is_new] = globals_.try_emplace(added.name, ref);
  if (is_new) return;
  const Ref earlier = place->second;
  const Symbol& held = symbol(earlier);
  const bool same_strength = strength(added) == strength(held);
  if (same_strength && strength(added) == Strength::strong && !members_[ref.member].from_archive) {
    isa::fail("'{}' is defined twice: in {} and in {}", isa::source_signature(added.name),
              module(earlier.member).name, module(ref.member).name);
  }
  const bool larger =
      same_strength && strength(added) == Strength::common && added.size.as_number() > held.size.as_number();
  if (larger || strength(added) > strength(held)) place->second = ref;
}

std::optional<Ref> Selection::global(std::string_view name) const {
  if (main_ && name == "main") {
    if (is_local_definition(symbol(*main_))) return main_;
    name = symbol(*main_).name;
  }
  const auto found = globals_.find(name);
  return found == globals_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Ref> Selection::resolve(Ref use) const {
  if (is_local_definition(symbol(use))) return use;
  const auto found = global(symbol(use).name);
  if (!found || !module(use.member).needs_entry[use.symbol]) return found;
  const auto entry = module(found->member).find(symbol(*found).name + std::string(entry_suffix));
  return entry ? Ref{found->member, *entry} : found;
}

std::optional<Ref> Selection::resolve(MemberId member, std::string_view name) const {
  const auto own = module(member).find(name);
  return own ? resolve({member, *own}) : global(name);
}

std::optional<Ref> Selection::root(std::string_view name) const {
  if (const auto found = global(name)) return found;
  const std::vector<Ref> locals = locals_named(name);
  return locals.size() == 1 ? std::optional(locals.front()) : std::nullopt;
}

std::vector<Ref> Selection::locals_named(std::string_view name) const {
  std::vector<Ref> found;
  for (MemberId member = 0; member < size(); ++member) {
    const auto id = module(member).find(name);
    if (id && is_local_definition(symbol({member, *id}))) found.push_back({member, *id});
  }
  return found;
}

std::optional<Ref> Selection::subject(const MemberRecord& record) const {
  const Module& own = module(record.member);
  const std::vector<Record::Argument>& arguments = record.record->arguments;
  if (arguments.empty() || std::holds_alternative<Expression>(arguments[0])) {
    return resolve({record.member, own.named(*record.record, 0)});
  }
  const auto id = own.find(own.text(*record.record, 0));
  if (!id || own.symbol(*id).definition == Definition::none) return std::nullopt;
  return Ref{record.member, *id};
}

bool Selection::is_dropped(Ref definition) const {
  return symbol(definition).definition != Definition::expression &&
         !is_live(definition.member, module(definition.member).block_of[definition.symbol]);
}

const std::vector<MemberRecord>& Selection::records(std::string_view directive) const {
  return at_or_empty(records_, directive);
}

const std::vector<MemberRecord>& Selection::elements(std::string_view set) const {
  return at_or_empty(sets_, set);
}

// Those of the function's own object count, and those of any other unless they came with another definition
// of the function, which lost.
std::vector<Ref> Selection::declared_bounds(Ref function) const {
  std::vector<Ref> found;
  const Symbol& named = symbol(function);
  const auto defined_in = [&](MemberId member, std::string_view name) {
    const auto id = module(member).find(name);
    return id && module(member).symbol(*id).definition != Definition::none ? id : std::nullopt;
  };
  for (const Ref bound : at_or_empty(bounds_, named.name)) {
    if (named.binding != Binding::local && !defined_in(bound.member, named.name)) found.push_back(bound);
  }
  for (const char* suffix : {".nstackwords", ".maxthreads", ".maxcores", ".maxtimers", ".maxchanends"}) {
    if (const auto id = defined_in(function.member, named.name + suffix)) {
      found.push_back({function.member, *id});
    }
  }
  return found;
}

void Selection::mark_all(const Roots& roots) {
  used_sets_.clear();
  for (auto& entry : sections_) entry.second.kept = 0;
  for (Member& member : members_) {
    member.live_blocks.assign(member.live_blocks.size(), false);
    member.used_symbols.assign(member.used_symbols.size(), false);
  }
  for (const std::string& name : roots.symbols) {
    draw(name);
    if (const auto found = root(name)) pending_symbols_.push_back(*found);
  }
  for (const TileSymbol& one : roots.placed) pending_symbols_.push_back({member_of(*one.module), one.symbol});

  for (MemberId started = 0;;) {
    if (!pending_symbols_.empty()) {
      use(take_last(pending_symbols_));
    } else if (!pending_blocks_.empty()) {
      const auto [member, block] = take_last(pending_blocks_);
      keep(member, block);
    } else if (!pending_sets_.empty()) {
      // An element that names a third symbol counts only if something else keeps that.
      for (const auto& [member, record] : elements(take_last(pending_sets_))) {
        if (record->arguments.size() < 3) use_later(member, module(member).expression(*record, 1));
      }
    } else if (started < size()) {
      // Assembly without `.cc_top` is kept whole, in every object that is part of the program.
      for (BlockId block = 0; block < module(started).blocks.size(); ++block) {
        if (!module(started).blocks[block].droppable) keep(started, block);
      }
      ++started;
    } else {
      return;
    }
  }
}

void Selection::draw(std::string_view name) {
  if (global(name)) return;
  if (const Module* member = inputs_.member_defining(name)) load(*member, true);
}

void Selection::use_later(MemberId member, const Expression& expression) {
  for (const Term& term : expression.terms) {
    if (term.op == Operator::symbol) {
      pending_symbols_.push_back({member, term.symbol()});
    } else if (term.op == Operator::set_maximum || term.op == Operator::set_sum) {
      const std::string& set = symbol({member, term.symbol()}).name;
      if (used_sets_.insert(set).second) pending_sets_.emplace_back(set);
    }
  }
}

void Selection::use(Ref ref) {
  if (members_[ref.member].used_symbols[ref.symbol]) return;
  members_[ref.member].used_symbols[ref.symbol] = true;

  const Symbol& used = symbol(ref);
  std::optional<Ref> definition;
  if (const auto bound = as_bound(used.name); bound && used.definition == Definition::none) {
    if (used.binding != Binding::weak && !resolve(ref.member, bound->function)) draw(bound->function);
    definition = resolve(ref.member, bound->function);
  }
  if (!definition && used.definition == Definition::none && used.binding != Binding::weak) draw(used.name);
  if (!definition) definition = resolve(ref);

  if (!definition) {
    // No object defines `__start_commands`. The mapper will, and then the whole section is in use.
    if (const auto section = section_with_edge(used.name)) keep_section(*section);
  } else if (definition != ref) {
    // It is defined in another object, or is `f.nstackwords`, which needs f.
    pending_symbols_.push_back(*definition);
  } else if (used.definition == Definition::expression) {
    // `.set a, b + 4` needs b.
    use_later(ref.member, used.value);
    keep_companions(ref);
  } else {
    keep(ref.member, module(ref.member).block_of[ref.symbol]);
  }
}

// What debug information and the like refer to is not thereby in use.
void Selection::keep(MemberId member, BlockId block) {
  if (is_live(member, block)) return;
  members_[member].live_blocks[block] = true;
  const Block& kept = module(member).blocks[block];
  if (!(kept.section->flags & Section::allocate)) return;
  for (const Fragment& fragment : kept.fragments) {
    for_each_expression(fragment, [&](const Expression& expression) { use_later(member, expression); });
    if (const auto* label = fragment.as<fragment::Label>()) keep_companions({member, label->symbol});
  }
}

// The entries of a table that is gathered in a section are reached only from its edges.
void Selection::keep_section(std::string_view name) {
  SectionBlocks& section = sections_[name];
  while (section.kept < section.blocks.size()) pending_blocks_.push_back(section.blocks[section.kept++]);
}

void Selection::keep_companions(Ref label) {
  const auto [first, last] = module(label.member).followers.equal_range(label.symbol);
  std::for_each(first, last,
                [&](const auto& entry) { pending_blocks_.emplace_back(label.member, entry.second); });

  const Symbol& named = symbol(label);
  if (named.is_private()) return;
  if (named.binding != Binding::local) {
    for (const auto& follower : at_or_empty(followers_, named.name)) pending_blocks_.push_back(follower);
  }
  for (const Ref bound : declared_bounds(label)) use_later(bound.member, symbol(bound).value);
}

}  // namespace toolchain::mapper
