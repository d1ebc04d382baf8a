#include "toolchain/mapper/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "toolchain/mapper/far_data.hpp"
#include "toolchain/mapper/named_data.hpp"
#include "toolchain/object/far_sections.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::mapper {
namespace {

using isa::Address;

enum class Rank {
  crt,
  init,
  fini,
  text,
  rv32_text,
  near_data,
  constants,
  own_constants,
  ctors,
  dtors,
  other,
  data,
  own_data,
  bss,
  far_bss,
  far_data,
  lpddr,
  lpddr_bss,
  software_memory,
  unloaded
};

bool is_bss(Rank rank) { return rank == Rank::bss || rank == Rank::far_bss || rank == Rank::lpddr_bss; }

std::optional<Address> far_base(Rank rank) {
  if (rank == Rank::lpddr || rank == Rank::lpddr_bss) return isa::lpddr_range.base;
  return rank == Rank::software_memory ? std::optional(isa::software_memory_range.base) : std::nullopt;
}

struct Destination {
  Rank rank{};
  std::string name;
  std::string order;  // within the section; inputs with the same keep theirs

  auto operator<=>(const Destination&) const = default;
};

struct Family {
  std::string_view input;
  std::string_view output;
  Rank rank;
};

// The first that matches applies.
constexpr Family families[] = {
    {".crt", ".crt", Rank::crt},
    {".init", ".init", Rank::init},
    {".fini", ".fini", Rank::fini},
    {".text", ".text", Rank::text},
    {".rv32.text", ".rv32.text", Rank::rv32_text},
    {".cp.rodata.large", ".cp.rodata.large", Rank::far_data},
    {".cp", ".cp.rodata", Rank::constants},
    {".rodata", ".cp.rodata", Rank::constants},
    {".ctors", ".ctors", Rank::ctors},
    {".init_array", ".ctors", Rank::ctors},
    {".dtors", ".dtors", Rank::dtors},
    {".fini_array", ".dtors", Rank::dtors},
    {".dp.bss.large", ".dp.bss.large", Rank::far_bss},
    {".dp.bss", ".dp.bss", Rank::bss},
    {".bss", ".dp.bss", Rank::bss},
    {".dp.data.large", ".dp.data.large", Rank::far_data},
    {".dp.rodata.large", ".dp.rodata.large", Rank::far_data},
    {".dp.rodata", ".dp.rodata", Rank::data},
    {".dp.data", ".dp.data", Rank::data},
    {".data", ".dp.data", Rank::data},
};

// Single words go first, where a short instruction reaches them. The name of a list of constructors holds
// its priority. Constants with no label can only be reached by number, as in `bla cp[1]`, so they start at
// cp.
std::string order_within(Rank rank, const Section& section) {
  const std::string& name = section.name;
  if (rank == Rank::ctors || rank == Rank::dtors) return name;
  if ((rank == Rank::init || rank == Rank::fini) && (name.ends_with(".begin") || name.ends_with(".end")))
    return name.ends_with(".begin") ? "0" : "2";
  const auto is_label = [](const Fragment& fragment) { return fragment.as<fragment::Label>(); };
  if (rank == Rank::constants && std::ranges::none_of(section.fragments, is_label)) return "";
  return name.ends_with(".cst4") || name.ends_with(".const4") || name.ends_with(".4") ? "0" : "1";
}

// `is_far` is for a section that the program has named itself, which stays in one piece.
Destination destination(const Section& section, bool is_far = false) {
  if (!(section.flags & Section::allocate)) return {Rank::unloaded, section.name};
  for (const Family& family : families) {
    const bool fits = belongs_to(section.name, family.input) && (section.no_bits || !is_bss(family.rank));
    if (fits) return {family.rank, std::string(family.output), order_within(family.rank, section)};
  }
  if (section.no_bits) return {is_far ? Rank::far_bss : Rank::bss, section.name};
  if (section.flags & Section::execute) return {Rank::text, section.name};
  if (is_far) return {Rank::far_data, section.name};
  if (section.flags & Section::dp) return {Rank::own_data, section.name};
  return {section.flags & Section::cp ? Rank::own_constants : Rank::other, section.name};
}

std::optional<Destination> outside_ram(const Section& section) {
  if (!(section.flags & Section::allocate) || !is_far_section(section.name)) return std::nullopt;
  if (is_for_software_memory(section.name)) return Destination{Rank::software_memory, section.name};
  return Destination{section.no_bits ? Rank::lpddr_bss : Rank::lpddr, section.name};
}

// Where a large object goes instead, if it is in one of the standard sections for data.
std::optional<Destination> far_counterpart(const Destination& near) {
  const std::string name = near.name + ".large";
  const auto* far = std::ranges::find(families, name, &Family::output);
  return far == std::end(families) ? std::nullopt : std::optional(Destination{far->rank, name, "1"});
}

// An instruction in a bundle cannot take a prefix, and so reaches only the first 64 words from dp or cp.
bool has_short_reach(const fragment::Code& code) {
  return code.instruction.size == 2 && (code.dual_issue || code.stays_short);
}

// Where data goes instead if such an instruction names it. The smallest goes first, so that the most fits.
// Variables go before the constants, because dp may have to reach those too.
std::optional<Destination> at_the_start(const Destination& usual, std::uint64_t bytes) {
  const std::string order = fmt::format("-{:010}", bytes);  // sorts between "" and "0"
  if (usual.name == ".cp.rodata") return Destination{Rank::constants, usual.name, order};
  if (usual.rank != Rank::data && usual.name != ".dp.bss") return std::nullopt;
  return Destination{Rank::near_data, ".dp.data.near", order};
}

// Dropped code keeps its labels, so that debug information still has the right distances between the others.
void add_items(const Selection& selection, MemberId member, BlockId id, std::vector<Item>& items) {
  const Block& block = selection.module(member).blocks[id];
  const bool live = selection.is_live(member, id);
  if (!live && !(block.section->flags & Section::execute)) return;
  for (const Fragment& fragment : block.fragments) {
    if (live || fragment.as<fragment::Label>()) items.push_back({&fragment, member});
  }
}

// Each object's part of a section may count on this much alignment without asking.
const Fragment* implied_alignment(const Section& section) {
  static const Fragment halfword{fragment::Align{2}}, word{fragment::Align{4}};
  return section.flags & Section::execute ? &halfword : &word;
}

void append(OutputSection& to, const Section& from, const std::vector<Item>& items) {
  to.flags |= from.flags;
  if (to.allocated()) to.items.push_back({implied_alignment(from), items.front().member});
  to.items.insert(to.items.end(), items.begin(), items.end());
}

class Placer {
 public:
  Placer(const Selection& selection, const isa::Chip& chip, std::map<Destination, OutputSection>& parts)
      : selection_(selection),
        chip_(chip),
        parts_(parts),
        far_(selection),
        close_(selection, has_short_reach) {}

  // Shares out the blocks of one object's section.
  void place_section(MemberId member, BlockId first, BlockId end) {
    const Module& module = selection_.module(member);
    const Section& section = *module.blocks[first].section;
    const Destination usual = (chip_.cache ? outside_ram(section) : std::nullopt)
                                  .value_or(destination(section, far_.includes_section(section.name)));
    const std::optional<Destination> far = far_counterpart(usual);

    // A block that cannot be dropped may count on its neighbours, so it moves only with them.
    bool moves_whole = false;
    std::uint64_t bytes = 0;
    for (BlockId id = first; id < end; ++id) {
      moves_whole |= !module.blocks[id].droppable && close_.includes(member, id);
      if (selection_.is_live(member, id) && section.flags & (Section::dp | Section::cp))
        bytes += module.least_bytes(module.blocks[id]);
    }
    const Destination rest = moves_whole ? at_the_start(usual, bytes).value_or(usual) : usual;

    std::map<Destination, std::vector<Item>> moved;
    std::vector<Item> items;
    for (BlockId id = first; id < end; ++id) {
      const Block& block = module.blocks[id];
      std::optional<Destination> other;
      if (far_.includes(member, id)) other = far;
      if (block.droppable && close_.includes(member, id))
        other = at_the_start(usual, module.least_bytes(block));
      add_items(selection_, member, id, other ? moved[*other] : items);
    }
    if (!items.empty()) append(parts_[rest], section, items);
    for (const auto& [place, its_items] : moved) {
      if (!its_items.empty()) append(parts_[place], section, its_items);
    }
  }

 private:
  const Selection& selection_;
  const isa::Chip& chip_;
  std::map<Destination, OutputSection>& parts_;
  const FarData far_;
  const NamedData close_;
};

const OutputSection* find(const Layout& layout, std::string_view name) {
  const OutputSection* section = layout.find_section(name);
  return section != nullptr && section->allocated() ? section : nullptr;
}

Address rounded_up(Address address, isa::Word alignment) {
  return address + (-isa::raw(address) & (alignment - 1));
}

Address end_of_last(const Layout& layout, bool only_bss) {
  Address end{};
  for (const OutputSection& section : layout.sections) {
    if (section.is_in_ram() && (section.no_bits || !only_bss)) end = section.end();
  }
  return end;
}

}  // namespace

std::vector<OutputSection> gather_sections(const Selection& selection, const isa::Chip& chip) {
  // Start-up code names the edges of these, so they exist even when they are empty.
  std::map<Destination, OutputSection> parts;
  for (const char* name : {".cp.rodata", ".ctors", ".dtors", ".dp.data", ".dp.bss"}) {
    const Section empty = standard_section(name);
    parts[destination(empty)].flags = empty.flags;
  }
  Placer placer(selection, chip, parts);
  for (MemberId member = 0; member < selection.size(); ++member) {
    const std::vector<Block>& blocks = selection.module(member).blocks;
    for (BlockId first = 0, end = 0; first < blocks.size(); first = end) {
      while (end < blocks.size() && blocks[end].section == blocks[first].section) ++end;
      if (blocks[first].section->name != xc::usage_section) placer.place_section(member, first, end);
    }
  }

  std::vector<OutputSection> sections;
  for (auto& [place, part] : parts) {
    if (sections.empty() || sections.back().name != place.name) {
      sections.push_back(
          {.name = place.name, .no_bits = is_bss(place.rank), .far_base = far_base(place.rank)});
    }
    OutputSection& section = sections.back();
    section.flags |= part.flags;
    if (place.rank == Rank::near_data) section.flags |= Section::dp;
    section.alignment = section.allocated() ? 4 : 1;
    section.items.insert(section.items.end(), part.items.begin(), part.items.end());
  }
  return sections;
}

Address image_end(const Layout& layout) { return rounded_up(end_of_last(layout, false), 8); }

std::optional<Address> section_symbol(const Layout& layout, std::string_view name) {
  if (name == "_dp") return layout.dp();
  if (name == "_cp") return layout.cp();
  if (name == "_heap_start") return image_end(layout);
  if (name == "_bss_start") return std::ranges::find_if(layout.sections, &OutputSection::no_bits)->address;
  if (name == "_bss_end") return rounded_up(end_of_last(layout, true), 4);
  if (name == "_ctors_start") return find(layout, ".ctors")->address;
  if (name == "_ctors_end") return find(layout, ".ctors")->end();
  if (name == "_dtors_start") return find(layout, ".dtors")->address;
  if (name == "_dtors_end") return find(layout, ".dtors")->end();
  const auto edged = section_with_edge(name);
  const OutputSection* section = edged ? find(layout, *edged) : nullptr;
  if (section == nullptr) return std::nullopt;
  return name.starts_with("__start_") ? section->address : section->end();
}

}  // namespace toolchain::mapper
