// What a file's functions use and call, free of the syntax tree. The compiler checks the rules of `par` on
// its own file's usage and stores it in the object, and the mapper checks them again on all the files'.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "toolchain/xc/tree/diagnostics.hpp"

namespace toolchain::xc {

// The constant indices and the fields that lead from a variable to a part of it.
using Path = std::vector<std::int64_t>;

// Functions and variables are known by a key: the symbol, or this and anything unique for a file's own.
inline constexpr char private_mark = '@';

struct CallSite {
  Place place;
  std::string name;
  std::string key;
};

struct Access {
  // A resource is held by whoever does anything with it.
  enum class Kind : std::uint8_t { read, write, hold };

  Place place;
  std::string name;
  std::string key;
  Path path;
  Kind kind = Kind::read;
  // From the variable to the parameter that is used at `place`. Only a function whose body was out of
  // sight has a key here.
  std::vector<CallSite> passed_through;
  bool is_certain = true;  // if not, `kind` is the worst that a function in another file might do
};

struct CodeUsage {
  std::vector<Access> accesses;
  std::vector<CallSite> calls;
  std::vector<Place> selects;  // the first is enough
};

// Pieces of code that run at once: the threads of a par. A call counts as one too if the callee starts
// threads, since it may give each of its references, and the globals, to a different one.
struct Concurrency {
  Place place;
  std::string callee;  // the key, for a call
  std::vector<CodeUsage> branches;
};

// What a case of a select works out before it waits: its guard, and which resource it means.
struct Heading {
  Place place;
  CodeUsage code;
};

struct FunctionUsage {
  std::string key;
  bool has_par = false;
  CodeUsage body;  // globals only
};

struct Usage {
  std::vector<FunctionUsage> functions;
  std::vector<Concurrency> concurrencies;
  std::vector<Heading> headings;
};

std::string serialise(const Usage& usage);

// Adds one file's usage to the program's, and keeps its private keys apart. Throws isa::Error if it is
// corrupt.
void add_usage(Usage& program, const std::string& bytes, int file);

// A call of a version that no file defines is a call of the function's general form.
void fall_back_to_general_forms(Usage& program);

// Reports each par in which a variable is written by one thread and used by another, or a resource is held
// by two; and each case of a select whose heading has side effects.
void check_disjointness(const Usage& usage, Diagnostics& diagnostics);

}  // namespace toolchain::xc
