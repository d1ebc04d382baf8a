// --gprof and --coverage: a tally of each tile, and the files that are made from them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/profile/tally.hpp"
#include "sim/run/run.hpp"

namespace sim::profile {

class Profiler : private RunListener {
 public:
  explicit Profiler(Run& run);

  void finish();  // once the run has stopped, before the rest

  struct Function {
    std::string tile, name;
    unsigned thread;
    std::uint64_t cycles, calls;
  };
  std::vector<Function> functions() const;  // those with the most cycles first

  // The contents of a gmon.out for each thread that has run, by the name of its file.
  std::map<std::string, isa::Bytes> gprof_files() const;

  // An lcov tracefile.
  std::string coverage() const;

 private:
  void on_load(unsigned tile) override;
  void on_notice(unsigned tile, const Notice& notice) override;

  template <typename Visit>
  void for_each_tile(Visit visit) const;

  Run& run_;
  std::vector<std::unique_ptr<Tally>> tallies_;  // by tile, of the image that it has now
};

}  // namespace sim::profile
