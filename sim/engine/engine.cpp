#include "sim/engine/engine.hpp"

#include "sim/engine/fast_engine.hpp"
#include "sim/engine/reference_engine.hpp"

namespace sim {

std::unique_ptr<Engine> make_engine(EngineKind kind, Tile& tile) {
  if (kind == EngineKind::reference) return std::make_unique<ReferenceEngine>(tile);
  return std::make_unique<FastEngine>(tile, kind == EngineKind::fast);
}

}  // namespace sim
