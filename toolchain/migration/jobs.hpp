// What xmigrate does, from files to files.
#pragma once

#include <string>
#include <vector>

#include "toolchain/migration/assembly.hpp"

namespace toolchain::migration {

struct ProgramJob {
  std::vector<std::string> inputs;
  std::string library;
  std::string output;
  Settings settings;
};

struct LibraryJob {
  std::vector<std::string> inputs, rv32_only;
  std::string folder;
};

// Warnings go to stderr. Throws isa::Error.
void run(const ProgramJob& job);
void run(const LibraryJob& job);

}  // namespace toolchain::migration
