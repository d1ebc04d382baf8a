// Which case takes a call. A case may stand for many ends, so it is tried for each value of its indices:
//
//   case (int k = 0; k < n; k++) ok[k] => i[2 * k].f():     for (k = 0; k < n; k++)
//                                                             if (ok[k] && i[2 * k] == end) ...
//
// Most cases just range over an array, and then the place of the call's end in that array is the index:
//
//   case (int k = 0; k < n; k++) ok[k] => i[k].f():         k = position; if (k < n && ok[k]) ...
#pragma once

#include "toolchain/xc/desugar/builder.hpp"

namespace toolchain::xc {

// Runs `then`, with the case's indices declared, if the case can take a call that came through `end`. That is
// null if it is known to be the case's only end.
const Stmt* when_case_takes(Builder& make, const Select::Case& option, const Expr* end, const Expr* position,
                            const Stmt* then);

}  // namespace toolchain::xc
