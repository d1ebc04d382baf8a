// What a word of RAM held before a store that may have to be taken back.
#pragma once

#include "sim/resources/types.hpp"

namespace sim {

struct Undo {
  Word word;  // its index in RAM
  Word old;
};

}  // namespace sim
