// A task is distributed only into clients of its own par. Libraries' macros hide such a task in a block, with
// the channels that it needs, so those are declared early and the two pars become one:
//
//   par {                                                  chan c;
//     { chan c; par { driver(c); handler(c, i); } }   ->   par { par { driver(c); handler(c, i); } user(i); }
//     user(i);
//   }
#include <algorithm>
#include <utility>

#include "toolchain/xc/syntax/grammar.hpp"

namespace toolchain::xc::grammar {
namespace {

// Positions are those of tokens in the file.
const Token& token_at(const Parser& p, std::size_t position) {
  return p.unit.tokens.list[std::min(position, p.unit.tokens.list.size() - 1)];
}

std::size_t after(const Parser& p, std::size_t position) { return position + token_at(p, position).span + 1; }

const Symbol* meaning_at(const Parser& p, std::size_t position) {
  return token_at(p, position).is_identifier() ? p.find(token_at(p, position).text) : nullptr;
}

// The end of the channels and interfaces that a block starts with. It stops at one whose name is taken
// outside.
std::size_t after_declarations(const Parser& p, std::size_t open) {
  for (std::size_t start = open + 1;;) {
    const Token& first = token_at(p, start);
    if (!first.is("chan") && !first.is("streaming") && !first.is("interface")) return start;
    std::size_t at = start;
    for (; !token_at(p, at).is(";"); at = after(p, at)) {
      const Symbol* known = meaning_at(p, at);
      if (at >= after(p, open) || (known && !token_at(p, at - 1).is("interface"))) return start;
    }
    start = at + 1;
  }
}

bool names_distributable(const Parser& p, std::size_t open) {
  for (std::size_t at = open; at < after(p, open); ++at) {
    const Symbol* known = meaning_at(p, at);
    const auto* function = known ? std::get_if<Function*>(known) : nullptr;
    if (function && (*function)->is_distributable()) return true;
  }
  return false;
}

void open_branches_of(Parser& p, std::size_t open, std::vector<const Stmt*>& declarations) {
  const Nested nested(p);
  // A block under a replicator, a loop or an `if` does not run just once, so it keeps its declarations.
  bool runs_once = true;
  for (std::size_t at = open + 1; at + 1 < after(p, open); at = after(p, at)) {
    const Token& token = token_at(p, at);
    if (token.is("(") || token.is("do") || token.is("else")) runs_once = false;
    if (token.is(";")) runs_once = true;
    if (!token.is("{") || !std::exchange(runs_once, true) || p.body.open_branches.contains(at)) continue;
    const Token& before = token_at(p, at - 1);
    if (before.is("par")) open_branches_of(p, at, declarations);
    if (!before.is("{") && !before.is("}") && !before.is(";") && !before.is(":")) continue;
    const std::size_t par = after_declarations(p, at);
    const bool is_rest =
        token_at(p, par).is("par") && token_at(p, par + 1).is("{") && after(p, par + 1) + 1 == after(p, at);
    if (par == at + 1 || !is_rest || !names_distributable(p, par + 1)) continue;
    for (p.position = at + 1; p.position < par;) declaration(p, declarations);
    p.body.open_branches[at] = par;
    open_branches_of(p, par + 1, declarations);
  }
}

}  // namespace

std::vector<const Stmt*> open_branches(Parser& p) {
  const std::size_t start = p.position;
  std::vector<const Stmt*> declarations;
  if (p.peek().is("{")) open_branches_of(p, start, declarations);
  p.position = start;
  return declarations;
}

const Stmt* branch_body(Parser& p) {
  const auto opened = p.body.open_branches.find(p.position);
  if (opened == p.body.open_branches.end()) return substatement(p);
  p.position = opened->second;
  const Stmt* par = substatement(p);
  p.expect("}");
  return par;
}

}  // namespace toolchain::xc::grammar
