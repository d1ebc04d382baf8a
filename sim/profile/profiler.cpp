#include "sim/profile/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/profile/coverage.hpp"
#include "sim/profile/gmon.hpp"
#include "sim/run/loaded_tile.hpp"
#include "sim/system/system.hpp"

namespace sim::profile {

Profiler::Profiler(Run& run) : run_(run), tallies_(run.tile_count()) { run.listen(*this); }

void Profiler::on_load(unsigned tile) {
  tallies_[tile] = std::make_unique<Tally>(run_.tile(tile)->view, run_.simulation().system().tile(tile));
}

void Profiler::on_notice(unsigned tile, const Notice& notice) {
  if (notice.kind == Notice::Kind::thread_ended) tallies_[tile]->end_thread(notice.thread, notice.cycle + 1);
}

void Profiler::finish() {
  for (const std::unique_ptr<Tally>& tally : tallies_) {
    if (tally) tally->finish();
  }
}

template <typename Visit>
void Profiler::for_each_tile(Visit visit) const {
  for (unsigned index = 0; index < run_.tile_count(); ++index) {
    if (const Run::LoadedTile* tile = run_.tile(index)) visit(tile->view, *tallies_[index]);
  }
}

std::vector<Profiler::Function> Profiler::functions() const {
  std::vector<Function> all;
  for_each_tile([&](const TileView& tile, const Tally& tally) {
    for (unsigned thread = 0; thread < tile.thread_count(); ++thread) {
      for (const auto& [start, use] : tally.functions(thread))
        all.push_back(
            {tile.name(), tile.program().function_name(start), thread, use.cycles, use.all_calls()});
    }
  });
  std::ranges::stable_sort(all, std::greater{}, &Function::cycles);
  return all;
}

std::map<std::string, isa::Bytes> Profiler::gprof_files() const {
  std::map<std::string, isa::Bytes> files;
  for_each_tile([&](const TileView& tile, const Tally& tally) {
    std::string name = tile.name();
    std::ranges::replace(name, '/', '_');  // the executable chooses the name, but not the folder
    for (unsigned thread = 0; thread < tile.thread_count(); ++thread) {
      if (const auto functions = tally.functions(thread); !functions.empty())
        files[fmt::format("{}_core{}.gprof", name, thread)] = gmon_file(functions, tile.tile().chip.core_mhz);
    }
  });
  return files;
}

std::string Profiler::coverage() const {
  Coverage coverage;
  for_each_tile(
      [&](const TileView& tile, const Tally& tally) { coverage.add(tile.program(), tally.runs()); });
  return coverage.lcov();
}

}  // namespace sim::profile
