// Puts instructions into the object as the issue mode requires. In dual-issue code every word is one issue,
// so each is aligned, a lone short instruction is paired with `nop`, and a pair is put in the order of the
// lanes. In single-issue code a bundle becomes its two instructions, in an order that gives the same result.
#pragma once

#include <optional>
#include <vector>

#include "toolchain/assembler/builder.hpp"

namespace toolchain::assembler {

class Bundler {
 public:
  explicit Bundler(Builder& builder) : builder_(builder) {}

  // Until a source sets the mode, it follows the source's `dualentsp` and `entsp`, as the thread's will.
  void set_mode(bool dual_issue);
  bool dual_issue() const { return dual_issue_; }

  void add(fragment::Code code, const Token& mnemonic);
  void open(const Token& brace);
  void close(const Token& brace);

  // Where the bundle began that is still open.
  std::optional<Position> unclosed() const { return opened_; }

 private:
  using Codes = std::vector<fragment::Code>;

  void issue(Codes codes, const Token& cause);

  Builder& builder_;
  bool dual_issue_ = false;
  bool mode_is_set_ = false;
  std::optional<Position> opened_;
  Codes held_;
};

}  // namespace toolchain::assembler
