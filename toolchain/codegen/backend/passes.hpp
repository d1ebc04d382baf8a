// What is done to the IR after the optimiser, just before LLVM's back end reads it. plugin.cpp runs these.
#pragma once

namespace llvm {
class Function;
class Module;
class Pass;
}  // namespace llvm

namespace toolchain::codegen {

// Has LLVM keep sp a multiple of `stack_alignment()` bytes, and if that is more than a word, run the peephole
// pass. It must be called before clang makes its target machine, and the function is asked at that later
// time.
void adapt_target(unsigned (*stack_alignment)());
llvm::Pass* make_peephole_pass();

// Assembly reads arrays with `ldd`, so any variable of eight bytes or more is aligned to 8.
void align_variables(llvm::Module& module);

// A `scanf` whose format has no float calls newlib's smaller one instead. LLVM does that only for `printf`.
void scan_only_integers(llvm::Module& module);

// Asks the mapper to see that dual-issue code can call each function whose address is taken here.
void request_entries(llvm::Module& module);

// Puts a marker (markers.hpp) after each `musttail` call, and if `all`, after every other tail call.
void mark_tail_calls(llvm::Function& function, bool all);

// Each of these three rewrites something that the back end would compile to slow code. shortcuts.cpp has
// examples.
void read_structures_once(llvm::Function& function);
void inline_short_copies(llvm::Function& function);
void share_branches(llvm::Function& function);

// LLVM has no such instructions, so these write them as inline assembly. It then allocates their registers.
void use_double_word_instructions(llvm::Function& function);
void use_float_instructions(llvm::Function& function);

}  // namespace toolchain::codegen
