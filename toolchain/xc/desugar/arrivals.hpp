// The code that brings calls and notifications to the cases of a select. interfaces.cpp shows where it goes.
//
// The search looks at each end for something that is held there. The listening is an ordinary case for each
// end, which receives a call and goes to the body that takes it, or else holds it. For an array both are
// loops:
//
//   for (k = 0; k < n; k++) if (i[k]->call) ...           case (k = 0; k < n; k++) i[k]->server :> call: ...
//
// Usually its elements share one channel end and hold no call. One word says so, and then there are no loops:
//
//   whole = i[0]->sharers == n;                           case whole => i[0]->server :> call: ...
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "toolchain/xc/desugar/builder.hpp"

namespace toolchain::xc {

class Arrivals : Builder {
 public:
  // A case whose body is reached by a jump.
  struct Target {
    const Select::Case* option;
    const Token* label;
    int rank;  // of the case in its select
  };

  // One end, or each of an array of them, with the cases that wait for it.
  struct Source {
    const Token* at;
    std::vector<Replicator> replicators;
    const Expr* guard;
    const Expr* end;
    bool is_client;
    bool is_one_case = false;  // the replicators and the guard are that case's
    std::vector<Target> targets;
    const Expr* reply = nullptr;     // the channel end that a call has just come through, or 0 if it was held
    const Expr* is_whole = nullptr;  // whether the loops over its array can be skipped this time
    const Expr* shared = nullptr;    // and then the channel end

    const Expr* array() const { return end->as<Subscript>()->array; }
    // Whether a call that arrives can go straight to its case. Any other is held, for the search to find.
    bool takes_at_once() const { return !is_client && !is_one_case && !targets.empty(); }
  };

  // What one select is taken apart into.
  struct Plan {
    const Expr* end;              // of the case that is taken
    const Expr* arrived;          // the address of its call, or its notifications
    const Expr* position;         // of that call's end, in its array
    Expressions indices;          // of the case's replicators
    const Expr* found = nullptr;  // in an ordered select, the rank of the case that the search has found
    std::vector<Source> sources;
    std::map<std::string, std::size_t> known_sources;
    Statements searches;  // for the calls of select functions
    Statements bodies;
    std::vector<std::variant<Select::Case, std::size_t>> cases;  // an ordinary case, or a source to listen to
  };

  Arrivals(const Builder& where, Plan& plan) : Builder(where), plan_(plan) {}

  // Lets the loops over each array be skipped.
  void add_shortcuts();

  // Declares the plan's variables, and jumps to the body of the first case that takes something that is held.
  // In an ordered select it only finds that case, and `take_found` does the rest.
  Statements search();
  const Stmt* take_found() { return sequence(takings_); }
  static constexpr int none_found = 0xffff;

  // Adds the cases that receive from the source.
  void listen(const Source& source, Select& select);

  const Stmt* go_to(const Target& target, const Stmt* take = nullptr);

 private:
  const Expr* exists(const Source& source);
  const Stmt* check_whole(const Source& source);
  const Stmt* try_cases(const Source& source, const Expr* what, const Expr* position, const Stmt* take);
  const Stmt* offer_call(const Source& source, bool may_be_anothers);
  Select::Case receiving(Select::Case option, const Source& source, const Expr* channel, Statements then);
  const Stmt* handler(const std::string& symbol, const Expr* channel, const Expr* end);

  Plan& plan_;
  const Token* searched_ = nullptr;  // the label after the search of an ordered select
  Statements takings_;
};

// The number of the case's call, or the bit of its notification.
const Expr* code_of(Builder& make, const Select::Case& option);

// That of a null array is 0.
const Expr* length_of(Builder& make, const Expr* array);

}  // namespace toolchain::xc
