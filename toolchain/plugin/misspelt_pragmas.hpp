// Warns of a pragma such as `stack_function`, which would be passed over and leave its function unbounded.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace toolchain::plugin {

void watch_for_misspelt_pragmas(clang::Preprocessor& preprocessor);

}  // namespace toolchain::plugin
