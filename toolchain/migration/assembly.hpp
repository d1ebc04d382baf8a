// Puts a translation together as one XS1 assembly file: the code of both cores, the glue between them, and
// the tables that the runtime reads.
#pragma once

#include "toolchain/migration/rv32_listing.hpp"
#include "toolchain/migration/translate.hpp"

namespace toolchain::migration {

// How the program's threads start out; see <migrate.h>.
struct Settings {
  isa::Word stack_bytes = 128 << 10;  // of each half, and of the data stack
  bool on_demand = false;
  isa::Word stress = 0;  // how many migration points are to move a thread unasked
};

std::string library_assembly(const Translation& translation, const Request& request);
std::string program_assembly(const Translation& translation, const Request& request,
                             const Settings& settings);

}  // namespace toolchain::migration
