// A call through an interface is a struct, which the client fills in and the server reads:
//
//   int f(char x, int a[]);      ->      struct { header; int result; int x; void *a; unsigned a__bound; }
//
// On one tile the server is sent only its address. For another tile the words after the header are copied
// there, and the results back.
#pragma once

#include "toolchain/xc/desugar/builder.hpp"

namespace toolchain::xc {

const Message& message_of(Builder& make, const Method& method);

// The client's function for a method that is no notification.
void define_sender(Builder& make, Function& sender);

// Declares the parameters and results of a case from the call at `address`. On every way out of the case, the
// results go into the call and then `answer` runs.
Statements open_call(Builder& make, const Select::Case& option, const Expr* connection, const Expr* address,
                     const Stmt* answer, bool may_be_remote);

// The same for a call that was sent. `reply` is the channel end that it has just come through, or 0 if it was
// held.
Statements accept_call(Builder& make, const Select::Case& option, const Expr* connection, const Expr* address,
                       const Expr* reply);

// Sends a call whose arguments have been filled in, and waits for its results.
const Stmt* send_call(Builder& make, const Interface& interface, const Method& method, const Expr* connection,
                      const Expr* call);

// A direct call passes the connection and the arguments' fields. It gives the result, or else all of the
// call if its results are more than one field.
const Type* direct_call_type(Builder& make, const Method& method);

// The mapper bounds a direct call by the functions in the group of this name.
std::string direct_call_group(const Interface& interface, const Method& method);

// A number for each call of an interface, and a bit for each notification.
std::int64_t code_of(const Interface& interface, const Method& method);

}  // namespace toolchain::xc
