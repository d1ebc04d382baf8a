// What the instruction table can tell a compiler about the text of an `asm` statement.
#pragma once

#include <string_view>

namespace isa {

// Whether the first instruction to name an operand, which is spelled like `%0` or `%[sum]`, updates it in
// place, as `zip` and `maccu` do. Such an operand is an input even if it is declared as an output only.
bool is_updated_in_place(std::string_view text, std::string_view operand);

}  // namespace isa
