#include "sim/engine/engine.hpp"

#include "sim/engine/fast_engine.hpp"
#include "sim/engine/reference_engine.hpp"
#include "sim/engine/two_cores.hpp"

namespace sim {

std::unique_ptr<Engine> make_engine(EngineKind kind, Tile& tile) {
  if (tile.rv32.fitted) return make_two_core_engine(kind, tile);
  if (kind == EngineKind::reference) return std::make_unique<ReferenceEngine>(tile);
  return std::make_unique<FastEngine>(tile, kind == EngineKind::fast);
}

}  // namespace sim
