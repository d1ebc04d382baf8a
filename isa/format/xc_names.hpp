// One function of XC can become several in the executable. This is what reports call them:
//
//   main__tile1          main                     the part of `main` for one tile
//   main__par1           par in main              the routine that starts a par's threads, and waits for them
//   main__par1_thread2   branch 2 of par in main
//   main__par1.done      finished branch of par in main
//   serve__enable        serve                    the two halves of a select function
//   serve__take          serve
//   serve__serve         serve                    and two more, if it is given ends of interfaces
//   serve__others        serve
//   uart__task           uart                     a combinable function, in the form that shares a thread
//   uart__case3          uart                     a case of a task, as its clients call it directly
//   uart__task_calls0    uart                     what leads to those cases
//   ring__version_3      ring                     the copy for one set of `static const` arguments
//   main__frame1         main                     the routine that makes room for tasks or arrays
//   main__frame1_task2   task of par in main
//   fill__body           fill                     what runs inside that room
//   copy__bounded        copy                     the entry that is given the bounds of pointers
//   i2c_if__dot__write   i2c_if.write             a call through an interface
//   sort__call7          sort                     the way in under `#pragma stackcalls`
//   led__start           start-up of led          what makes a port, clock or timer ready before `main`
#pragma once

#include <string>
#include <string_view>

namespace isa {

// Any other symbol is its own name.
std::string xc_source_name(std::string_view symbol);

// The same, but a C++ function keeps the types of its parameters.
std::string source_signature(std::string_view symbol);

inline constexpr std::string_view xc_version_mark = "__version";
inline constexpr std::string_view xc_versions_suffix = ".versions";  // see toolchain/object/versions.hpp

// For ring__version_3__task these give ring__version_3 and ring. For a symbol of no version they give
// nothing, and the symbol itself.
std::string_view xc_version_symbol(std::string_view symbol);
std::string_view xc_general_symbol(std::string_view symbol);

// A pointer that stands for a reference, or for a variable of the function around a thread, has a typedef
// whose name starts with this. A debugger shows what it points at.
inline constexpr std::string_view xc_reference_type = "__reference";

bool is_xc_case(std::string_view symbol);
bool is_xc_frame_routine(std::string_view symbol);

// Whether it is one of the runtime's functions that carry a call to its server, or a thread from task to
// task. The source has nothing that stands for them, so backtraces leave them out.
bool is_xc_plumbing(std::string_view symbol);

}  // namespace isa
