// An `asm` that declares "=r" for an operand that its instruction also reads works only if the register
// happens to hold the variable. With XMOS's compiler it often does, so such code exists. Here the operand
// becomes "+r", which is what its author meant, and there is a warning.
#pragma once

namespace clang {
class FunctionDecl;
}

namespace toolchain::plugin {

void mend_asm_outputs(const clang::FunctionDecl& function);

}  // namespace toolchain::plugin
