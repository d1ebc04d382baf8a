// The steps by which `translate` reshapes a program, in the order in which it takes them.
//
// Every function keeps its plain form, which is what the compiler would have made for XS1 alone. One that can
// reach a migration point also gets a *movable* twin, and only twins have metadata. A twin is called only by
// a thread's root or by another twin, so whenever a twin runs, every frame on the stack can be rewritten.
// Code that cannot move calls the plain forms, and the plain `migrate` just returns an error. That needs no
// book-keeping at run time, and no `longjmp` can upset it.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueMap.h>

#include <optional>

#include "isa/error.hpp"
#include "toolchain/migration/translate.hpp"

namespace toolchain::migration {

// Attributes that the steps leave for each other: on functions, and on calls.
inline constexpr llvm::StringLiteral points_attribute = "xsim-points", movable_attribute = "xsim-movable";
inline constexpr llvm::StringLiteral site_attribute = "xsim-site";

inline constexpr llvm::StringRef movable_suffix = isa::movable_suffix;

// A call to this stands for the number of the instruction set that the code is compiled for.
inline constexpr llvm::StringLiteral this_isa = "__migrate_this_isa";

// A copy of the list, so that the function may change during the walk.
template <typename Kind>
std::vector<Kind*> all(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::BasicBlock& block : function)
    for (llvm::Instruction& instruction : block)
      if (auto* const one = llvm::dyn_cast<Kind>(&instruction)) found.push_back(one);
  return found;
}

// The function that is called by name, even if through a cast.
inline llvm::Function* direct_callee(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCasts());
}
inline bool is_indirect(const llvm::CallBase& call) { return !call.isInlineAsm() && !direct_callee(call); }
// An indirect call that this leaves out still works: it runs the plain form.
inline bool could_be_target(const llvm::CallBase& call, const llvm::Function& function) {
  return function.isVarArg() ? call.arg_size() >= function.arg_size()
                             : call.arg_size() == function.arg_size();
}
inline bool is_site(const llvm::CallBase& call) { return call.getAttributes().hasFnAttr(site_attribute); }

// linking.cpp

// The request's files, and the members that they need, as one module. LLVM's complaints arrive in `errors`.
std::unique_ptr<llvm::Module> link_files(const Request& request, llvm::LLVMContext& context,
                                         const std::string& errors);

// portability.cpp

bool address_is_taken(const llvm::Value& function);
std::string position(const llvm::Instruction& instruction);  // file:line
llvm::CallInst* call_runtime(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments = {});

struct Obstacle {
  std::string what;  // as in "main has ..."
  const llvm::Instruction* where;
};

// Marks each call that may be to a function that asks for its return address, which must be the same from one
// time to the next.
void mark_observed_calls(llvm::Module& program);

// Why the function can run on XS1 alone, if that is so.
std::optional<Obstacle> obstacle_to_rv32(llvm::Function& function);
// Likewise, why its frame cannot move.
std::optional<Obstacle> obstacle_to_moving(llvm::Function& function);

// Rewrites what means something on XS1 only. What the XS1 thread must do for it is added to `xs1`.
void adapt_to_rv32(llvm::Function& function, llvm::Module& xs1);

// twins.cpp

// Makes the twins, gives them their migration points, and marks their sites.
std::vector<llvm::Function*> make_movable_twins(llvm::Module& program, std::vector<std::string>& warnings);

// frames.cpp

// Turns each struct that is passed by value into a pointer and a copy that the callee makes, as XS1's ABI
// does.
void copy_by_value_parameters(llvm::Function& function);
void drop_by_value_arguments(llvm::Function& function);

// A set that forgets a value when it is deleted.
using ValueSet = llvm::ValueMap<const llvm::Value*, bool>;

// Leaves each twin with one block of locals in its frame, and the rest on the data stack. The result has the
// fields of a `Site` that all those of a twin share. `into_stack` gets the values that may point into a
// block.
std::vector<Site> lay_out_frames(llvm::Module& program, const std::vector<llvm::Function*>& twins,
                                 ValueSet& into_stack);

// The name that the source gave a value, or "". LLVM makes names unique by adding digits, which go after the
// mark.
inline constexpr char end_of_name = '$';
std::string source_name(const llvm::Value& value);

// sites.cpp

// Surrounds each site with markers for the values that are live across it, and appends it to `sites`.
void mark_sites(llvm::Function& twin, const Site& shared, ValueSet& into_stack, std::vector<Site>& sites);

}  // namespace toolchain::migration
