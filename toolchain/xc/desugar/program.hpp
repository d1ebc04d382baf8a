// The file as the passes hand it from one to the next, and as it is printed in the end.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/format/xc_records.hpp"
#include "toolchain/xc/tree/ast.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::xc {

namespace layout = isa::xc_records;

// What a call of one function of an interface carries. See desugar/messages.hpp.
struct Message {
  // The fields for one parameter.
  struct Argument {
    std::size_t value = 0;
    // The length of an array; the start and then the size for a pointer; or for a reference to a pointer,
    // where those are kept.
    std::size_t extent = 0;
  };
  const Type* type = nullptr;
  std::vector<std::size_t> results;
  std::size_t result_extent = 0;   // the start and then the size, if the only result is a safe pointer
  std::size_t first_argument = 0;  // all the fields from here on are the arguments'
  std::vector<Argument> arguments;
  std::int64_t words = 0;  // after the header
  std::int64_t result_words = 0;
};

// The function for a direct call of a task that this file both defines and starts.
struct KnownCase {
  const Variable* table;
  Function* function;
};

struct Program {
  Unit& unit;  // owns the nodes, old and new
  const Options& options;
  std::vector<Function*> functions;  // those that are defined or named
  std::vector<Declaration> globals;
  std::vector<std::string> assembly;         // outside any function
  int last_name = 0;                         // the number in the last name that was made up
  std::map<std::string, Function*> runtime;  // the functions of runtime/xc that it calls
  std::map<const Method*, Message> messages;
  std::map<std::string, const Variable*> direct_tables;  // that its pars give to tasks, by symbol
  std::map<const Method*, std::vector<KnownCase>> known_cases;
};

}  // namespace toolchain::xc
