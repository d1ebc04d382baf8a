// The objects and archives of one link. Every tile draws on them, and a member is read at most once.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "toolchain/mapper/far_calls.hpp"
#include "toolchain/mapper/mapper.hpp"
#include "toolchain/mapper/module.hpp"
#include "toolchain/object/archive.hpp"

namespace toolchain::mapper {

class Inputs {
 public:
  Inputs(std::vector<Input> inputs, isa::Generation generation);

  // Those that were named, and so are always part of the program.
  const std::vector<const Module*>& objects() const { return objects_; }

  // Those, and every member that has been read.
  const std::deque<Module>& modules() const { return modules_; }

  // The first member of any archive that defines the symbol, wherever the archive stood on the command line.
  const Module* member_defining(std::string_view symbol);

  // An object that the mapper writes itself.
  const Module& generate(const std::string& name, std::string_view assembly);

 private:
  const Module& add(const std::string& name, Object object);

  struct Library {
    Archive archive;
    std::map<Archive::MemberId, const Module*> members;
    std::map<Archive::MemberId, Object> in_memory;
  };

  isa::Generation generation_;
  std::set<std::string> versions_;  // of XC functions, that are defined
  FarCalls far_calls_;
  std::deque<Module> modules_;
  std::vector<const Module*> objects_;
  std::deque<Library> libraries_;
  std::unordered_map<std::string_view, Library*> library_defining_;
};

}  // namespace toolchain::mapper
