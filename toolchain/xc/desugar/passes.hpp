// The passes, in the order in which they run. Each takes one feature of XC out of the tree, and writes it
// with the features that are left. A new feature is a pass near the top, which may still use all of XC.
//
//   c :> a[i];     -> transfers ->    asm("... in %0, res[c] ..." : "=r"(data)); a[i] = data;
//                  -> references ->   asm(...); a[check(i < a__bound), i] = data;
#pragma once

#include "toolchain/xc/desugar/program.hpp"
#include "toolchain/xc/sema/uses.hpp"

namespace toolchain::xc {

// Puts in the values of constants and of the indices of replicated pars. `Par` becomes `Threads`.
void unroll(Program& program, const Plans& plans);

// A `main` with `on` becomes a `main` for each tile.
void split_main_by_tile(Program& program);

// An `interface` becomes the records that connect its ends, and the tasks of a par are put on threads.
void place_tasks(Program& program);

// The cases of a combinable task also become functions, which its clients call directly.
void make_direct_calls(Program& program);

// Calls, notifications and the cases that serve them become messages, and ordinary cases that receive those.
void lower_interfaces(Program& program);

// What a server does with a client's references becomes copies, for when the client is on another tile.
void lower_remote_references(Program& program, Diagnostics& diagnostics);

// An array whose length comes from a `static const` parameter becomes part of a `Frame`.
void lower_static_arrays(Program& program, Diagnostics& diagnostics);

// Safe pointers get their bounds and checks, and `move` and `reconfigure_port` become C.
void check_pointers(Program& program, Diagnostics& diagnostics);

// Marks the inputs that must first clear their resource's condition.
void track_conditions(Program& program);

// Local timers and channels become `getr`, and a `Cleanup` that frees them.
void allocate_resources(Program& program);

// `Select` becomes events, labels and the two halves of each `Transfer`.
void lower_selects(Program& program);

// `Transfer` and `Transaction` become assembly.
void lower_transfers(Program& program);

// Several results become one, and a call of an `instruction` function becomes assembly.
void lower_calls(Program& program);

// References and array parameters become pointers, with their bounds and run-time checks.
void lower_references(Program& program, Diagnostics& diagnostics);

// The action of each `Cleanup` is put on every way out of its block.
void place_cleanups(Program& program);

// `Threads` and `Frame` become a function for each thread or task, and a call of a routine in assembly.
// `Closures` become functions too.
void outline_threads(Program& program);

// Global ports, clocks and timers get the code that makes them ready before `main`.
void start_global_resources(Program& program);

// Runs them all. What is left is GNU C.
Program desugar(Unit& unit, const Analysis& analysis, const Options& options, Diagnostics& diagnostics);

// The symbol of a word that points at the table of direct calls for the server ends in that parameter. The
// word is 0 if the task has no such table. A task that takes a lock uses a second table.
std::string direct_calls_symbol(const Function& task_form, std::size_t parameter, bool takes_lock);

// A combined task that has any may stop in a case to wait for an answer, so it is never called directly.
bool has_client_ends(const Function& function);

// The directive that keeps the mapper from taking a function, whose address assembly has, for a possible
// target of every call through a pointer.
std::string private_address_directive(const std::string& symbol);

// The directive that tells the mapper of a `#pragma stackfunction` or `#pragma stackcalls`.
std::string stack_directive(const Token& pragma, const std::string& symbol, std::int64_t words);

}  // namespace toolchain::xc
