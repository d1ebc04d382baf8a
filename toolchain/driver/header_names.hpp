// On Windows and macOS, `#include "pgmio.h"` finds pgmIO.h, and on Windows `\` parts the folders of a path.
// Here neither is so, and clang says only that the file was not found.
#pragma once

#include <string>
#include <vector>

namespace toolchain::driver {

// Prints a note for each `#include`, in the source or in its headers, that would be found if it were spelled
// as its file is.
void note_misspelt_headers(const std::string& source, const std::vector<std::string>& include_folders);

}  // namespace toolchain::driver
