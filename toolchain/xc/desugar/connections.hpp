// An `interface` becomes a record on each tile that has one of its ends, and an end is that record's address.
// Channel ends are taken only where they are needed:
//
//   for the server    none if it is only called directly; otherwise one, which an array of interfaces shares
//   for the client    one while a call lasts, and one more all along if the interface has notifications
#pragma once

#include "toolchain/xc/desugar/builder.hpp"
#include "toolchain/xc/sema/placement.hpp"

namespace toolchain::xc {

class Connector {
 public:
  explicit Connector(Builder& builder) : make_(builder) {}

  // What stands for the declaration. `par` is the one that has all the uses of the variable, if any has.
  const Stmt* declare(const Variable& variable, const Placement* par, bool is_in_tiled_main);

 private:
  struct Making;

  void connect(Making& making, const Expr* end, const Channel& connection);
  void note_sharers(Making& making);
  const Expr* server_channel(Making& making, const Placement::Task* server, const Placement::Task* client);
  const Expr* new_channel_end(Making& making);
  const Expr* link(int here, int there);

  Builder& make_;
  std::map<std::pair<int, int>, const Variable*> links_;
};

}  // namespace toolchain::xc
