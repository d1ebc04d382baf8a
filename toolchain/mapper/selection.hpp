// What goes into one tile's image: which definition each name stands for, and which blocks are in use.
//
// Only code that is in use draws members from archives, so a `printf` in a function that nothing calls costs
// nothing. A name that is never defined is no fault here. It becomes one if its value turns out to be needed,
// which in `$D s ? s $: 0` it is not.
#pragma once

#include <compare>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "toolchain/mapper/inputs.hpp"

namespace toolchain::mapper {

using MemberId = std::uint32_t;

// A symbol of one of the selection's members.
struct Ref {
  MemberId member = 0;
  SymbolId symbol = 0;
  auto operator<=>(const Ref&) const = default;
};

struct MemberRecord {
  MemberId member = 0;
  const Record* record = nullptr;
};

// What `.on_tile` says of a symbol.
struct TileSymbol {
  const Module* module = nullptr;
  SymbolId symbol = 0;
  std::string tile;
};

struct Roots {
  std::vector<const Module*> objects;
  std::vector<std::string> symbols;
  std::vector<TileSymbol> placed;
  std::optional<TileSymbol> main;  // what `main` means on this tile, if not itself
};

class Selection {
 public:
  Selection(Inputs& inputs, const Roots& roots);

  MemberId size() const { return members_.size(); }
  const Module& module(MemberId member) const { return *members_[member].module; }
  const Symbol& symbol(Ref ref) const { return module(ref.member).symbol(ref.symbol); }
  bool is_live(MemberId member, BlockId block) const { return members_[member].live_blocks[block]; }
  bool is_dropped(Ref definition) const;
  bool is_from_archive(MemberId member) const { return members_[member].from_archive; }
  MemberId member_of(const Module& loaded) const { return member_ids_.at(&loaded); }

  // Calls `action(member, block)` for each block that will be in memory.
  template <typename Action>
  void for_each_loaded_block(Action action) const {
    for (MemberId member = 0; member < size(); ++member) {
      const std::vector<Block>& blocks = module(member).blocks;
      for (BlockId id = 0; id < blocks.size(); ++id) {
        if (is_live(member, id) && (blocks[id].section->flags & Section::allocate))
          action(member, blocks[id]);
      }
    }
  }

  // The input that defines it, in use or not.
  const Module* definer(std::string_view name) const {
    const std::optional<Ref> found = global(name);
    return found ? &module(found->member) : inputs_.member_defining(name);
  }

  // These give definitions.
  std::optional<Ref> global(std::string_view name) const;
  std::optional<Ref> resolve(Ref use) const;
  std::optional<Ref> resolve(MemberId member, std::string_view name) const;

  // For a name on the command line, such as the entry point. With no global, the only local one will do.
  std::optional<Ref> root(std::string_view name) const;
  std::vector<Ref> locals_named(std::string_view name) const;

  // The function that a record is about. A symbol is looked up as any other is. A string names a function of
  // the record's own object, which the compiler may have left out.
  std::optional<Ref> subject(const MemberRecord& record) const;

  const std::vector<MemberRecord>& records(std::string_view directive) const;

  // The `.add_to_set` records of a set.
  const std::vector<MemberRecord>& elements(std::string_view set) const;

  // The symbols, such as `f.nstackwords`, by which the source sets the bounds of a function.
  std::vector<Ref> declared_bounds(Ref function) const;

 private:
  struct Member {
    const Module* module = nullptr;
    bool from_archive = false;
    std::vector<bool> live_blocks;
    std::vector<bool> used_symbols;
  };

  // The blocks of all the sections with one name.
  struct SectionBlocks {
    std::vector<std::pair<MemberId, BlockId>> blocks;
    std::size_t kept = 0;  // by `keep_section`, from the first
  };

  void load(const Module& module, bool from_archive);
  void define(Ref ref);
  void mark_all(const Roots& roots);
  void draw(std::string_view name);
  void use_later(MemberId member, const Expression& expression);
  void use(Ref ref);
  void keep(MemberId member, BlockId block);
  void keep_section(std::string_view name);
  void keep_companions(Ref label);

  template <typename Entry>
  using ByName = std::unordered_map<std::string_view, Entry>;

  Inputs& inputs_;
  std::vector<Member> members_;
  std::unordered_map<const Module*, MemberId> member_ids_;
  ByName<Ref> globals_;
  std::optional<Ref> main_;
  ByName<std::vector<MemberRecord>> records_;
  ByName<std::vector<MemberRecord>> sets_;
  ByName<std::vector<Ref>> bounds_;  // by function
  ByName<std::vector<std::pair<MemberId, BlockId>>> followers_;
  ByName<SectionBlocks> sections_;

  std::vector<Ref> pending_symbols_;
  std::vector<std::pair<MemberId, BlockId>> pending_blocks_;
  std::vector<std::string_view> pending_sets_;
  std::unordered_set<std::string_view> used_sets_;
};

}  // namespace toolchain::mapper
