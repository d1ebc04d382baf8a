// A function with `static const` parameters has a *version* for each set of values that its calls give.
//
//   int ring(static const int n) { chan c[n]; ... }            int ring__version_3(int) { chan c[3]; ... }
//   int main(void) { ring(3); ring(5); }               ->      int ring__version_5(int) { chan c[5]; ... }
//
// A version is the function's own tokens, parsed again with the parameter as a constant. It takes the same
// arguments as the *general form*, which has the value in a variable, so a call that has no version can go
// there. But `ring` has no general form, since it uses n where only a true constant will do.
//
// The calls may come after the function, so the parser notes what it finds to be needed, and the file is
// parsed again until nothing is new. driver/versions.hpp tells how the calls of other files are served.
#pragma once

#include <map>
#include <set>
#include <string>

#include "toolchain/xc/sema/fixed_arguments.hpp"

namespace toolchain::xc::grammar {

struct Declarator;
struct Parser;
struct Specifiers;

// What one parse of the file leaves for the next. A version is known by its `Function::version`.
struct Demands {
  static constexpr int max_parses = 32;
  static constexpr int max_parses_by_choice = 16;  // after these, a call that can take the general form does
  static constexpr std::size_t max_versions = 256;

  struct Versions {
    std::set<std::size_t> needed;  // the parameters that must be constants
    std::set<std::size_t> rows;    // those of them that give the length of a row in another parameter
    std::set<std::size_t> indices_in_pars;  // the parameters that choose an element inside a par
    std::set<std::string> called;
    std::set<std::string> exported;               // for the calls of other files
    std::map<std::string, std::string> declined;  // with their errors, where the general form has none
    bool is_single = false;                       // a copy would not behave like the function
  };

  // Starts with the symbols of the versions that other files call.
  explicit Demands(const std::set<std::string>& exported);

  // Says which versions were called for and not made, and why.
  std::string explanations() const;

  std::map<std::string, Versions, std::less<>> functions;  // by the general form's name in C
  std::optional<Place> news;                               // of something that this parse has added
  int parses = 0;
};

// Notes the parameters that must be constants, if the checker or the function's declarator has found any.
void demand_versions(Parser& p, const Function& function);

bool has_general_form(const Parser& p, const Function& function);

// Declares the function's versions. Its declarator `d` started at token `start`. If its body is next, this
// defines them and the general form, and says so.
bool declare_versions(Parser& p, Function& function, const Specifiers& specifiers, const Declarator& d,
                      std::size_t start);

// Points a call of a named function at the version for its arguments, if it has one. False if the call cannot
// be checked until the next parse.
bool choose_version(Parser& p, Call& call);

// Notes the versions for the calls that pass a replicator's index, which `choose_version` leaves as they are.
void choose_versions_by_index(Parser& p, const Stmt& body);

// `par { a[n] = 0; a[n + 1] = 0; }` keeps the rules of par only where n is known. So when a file breaks them,
// it is tried again with such parameters as constants.
void demand_indices_in_pars(Demands& demands);

// At the end of the file, tells the linker which versions it calls, defines and could define.
void settle_versions(Parser& p);

}  // namespace toolchain::xc::grammar
