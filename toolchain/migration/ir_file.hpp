// One source file, compiled as far as LLVM's IR.
#pragma once

#include <string>

#include "isa/types.hpp"

namespace toolchain::migration {

struct IrFile {
  std::string name;
  isa::Bytes bitcode;
  bool points = false;  // its functions get migration points
  bool debug = false;   // the user asked for its debug information, which is otherwise read only for names
};

}  // namespace toolchain::migration
