// What code uses, in terms of the tree, and how that becomes the `Usage` that an object can store.
#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "toolchain/xc/sema/objects.hpp"

namespace toolchain::xc {

// A function's parameter.
using ParameterOf = std::pair<const Function*, int>;

struct Use {
  Object object;
  const Token* at;
  Access::Kind mode;
  ParameterOf passed_to{};  // if so, `mode` is only the worst that the callee might do
};

// What some code does, with the first place of each.
struct Uses {
  std::map<std::tuple<int, bool, Path, Access::Kind, std::string, int>, Use> variables;
  std::map<std::string, std::pair<const Function*, const Token*>> calls;  // by the name in C
  std::map<Channel, std::vector<const Token*>> channels;  // a place for each end that is taken
  std::map<std::pair<Channel, Role>, const Token*> roles;
  const Token* select = nullptr;

  void add(const Use& use) {
    const auto [callee, parameter] = use.passed_to;
    const Object& o = use.object;
    variables.try_emplace(
        {o.variable->id, o.is_pointee, o.path, use.mode, callee ? callee->c_name() : "", parameter}, use);
  }
  void add(const Channel& channel, const std::vector<const Token*>& ends) {
    if (channels[channel].size() < ends.size()) channels[channel] = ends;
  }
};

// Code that runs at once.
struct ConcurrentCode {
  const Token* at;
  const Function* callee;
  std::vector<Uses> branches;
};

struct FileUses {
  std::vector<std::pair<const Function*, Uses>> functions;
  std::vector<ConcurrentCode> groups;
  std::vector<std::pair<const Token*, Uses>> headings;  // of cases
};

Usage summarise(const FileUses& file);

}  // namespace toolchain::xc
