#include "toolchain/xc/desugar/stores.hpp"

namespace toolchain::xc {

Variables addressed_in(const Stmt& code) {
  Variables addressed;
  for_each_expression(code, [&](const Expr& e) {
    if (const auto* unary = e.as<Unary>(); unary && unary->op == "&")
      addressed.insert(root_of(*unary->operand));
  });
  return addressed;
}

Variables stored_to_in(const Stmt& code) {
  Variables changed;
  for_each_statement(code, [&](const Stmt& s) {
    for (const Expr* target : targets_of(s)) changed.insert(target ? root_of(*target) : nullptr);
  });
  for_each_expression(code, [&](const Expr& e) {
    const auto* unary = e.as<Unary>();
    if (e.as<Assignment>() || (unary && (unary->op == "++" || unary->op == "--")))
      changed.insert(root_of(*operands_of(e)[0]));
  });
  return changed;
}

}  // namespace toolchain::xc
