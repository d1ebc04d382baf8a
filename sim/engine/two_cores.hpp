// An engine for a tile with an RV32 core, made from one that knows only XS1. Within a cycle the RV32 core
// goes first. It never runs ahead: it uses RAM in the present, in the name of the thread that is on it, so
// the XS1 threads can run ahead exactly as they do beside each other.
#pragma once

#include "sim/engine/engine.hpp"

namespace sim {

std::unique_ptr<Engine> make_two_core_engine(EngineKind kind, Tile& tile);

}  // namespace sim
