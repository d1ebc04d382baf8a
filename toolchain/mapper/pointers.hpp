// Where a call through a pointer may lead.
//
// Only a function whose address is taken can be called that way. But to suppose that every such call may
// reach every such function would put `printf`, which writes through a pointer, in a cycle with any callback
// that prints. So the compiler says how function pointers flow (see toolchain/plugin), among places that it
// names: variables, parameters, results, and the memory that holds pointers of one type.
//
//     .fptrtaken f, "place"      this object puts the address of f in that place
//     .fptrflow "from", "to"     what is in one place may be copied to the other
//     .fptrcall f, "place"       the calls in f go through what is in that place
//     .fptrtype f, "place"       if code that says nothing takes the address of f, it arrives there
//     .fptrgroup f, "name"       f is in the place "group:name"
//
// A place whose name starts with a dot is private to its object. Where there is nothing to go by, as in
// assembly, an address may arrive anywhere, and a call may reach every function whose address is taken.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "toolchain/mapper/atlas.hpp"

namespace toolchain::mapper {

class Pointers {
 public:
  struct Reach {
    std::vector<isa::Address> targets;  // sorted
    std::string group;                  // if the function calls only through that one
    std::string empty_group;            // one that it calls through and that no function was ever put in
  };

  Pointers(const Selection& selection, const Layout& layout, Values& values, const Atlas& atlas);

  const std::set<isa::Address>& held_by_data() const { return held_by_data_; }

  // Calls that lead to the same large table get the same object.
  const Reach& reach(isa::Address site);

 private:
  struct Place {
    std::vector<isa::Address> functions;
    std::vector<const Place*> sources;
    std::string group;
    bool has_members = false;  // in the source, even if the program uses none
    bool is_calls = false;     // it stands for the calls of a function, and holds no pointer itself
  };
  // What is found by going back from some calls.
  struct Trail {
    std::set<isa::Address> targets;
    std::set<std::string> groups;
    bool only_groups = true;
    std::string empty_group;
    std::set<std::pair<const Place*, bool>> stops;  // each with whether it was reached through a group

    auto operator<=>(const Trail&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
  };
  using Taking = std::pair<isa::Address, MemberId>;

  void find_taken(const OutputSection& section);
  void read_records();
  Place& place(MemberId member, const std::string& name);
  std::optional<isa::Address> subject(const MemberRecord& record);
  static Trail follow(const Place& calls, std::size_t largest);
  Reach reach_from(const Place& calls) const;

  const Selection& selection_;
  Values& values_;
  const Atlas& atlas_;

  std::set<isa::Address> held_by_data_;
  std::set<Taking> takings_;
  std::set<isa::Address> taken_;
  std::set<isa::Address> untraced_;  // those that may arrive anywhere
  std::unordered_map<std::string, Place> places_;
  std::map<isa::Address, Place> calls_;  // by function

  Reach everything_;
  std::map<Trail, Reach> shared_reaches_;
  std::map<isa::Address, const Reach*> reaches_;  // by function
};

}  // namespace toolchain::mapper
