// The statements that XC shares with C. A label is kept as a statement of its own, so that a long run of
// cases does not nest.
#include <algorithm>
#include <ranges>
#include <utility>

#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;

bool is_case_word(const Token& token) { return token.is("case") || token.is("default"); }

// Whether control runs from the statements of a case into the label that comes next.
bool falls_through(const Stmt& statements) {
  const std::vector<const Stmt*>& items = statements.as<Block>()->items;
  const auto does_nothing = [](const Stmt* s) { return s->as<Block>() && s->as<Block>()->items.empty(); };
  return !std::all_of(items.begin(), items.end(), does_nothing) && can_complete(statements);
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static void case_items(Parser& p, std::vector<const Stmt*>& out, std::vector<CaseScope>& cases);
static const Stmt* statement(Parser& p);
static const Stmt* statement_list(Parser& p);
static const Stmt* unpacking(Parser& p);
static const Stmt* if_statement(Parser& p);
static const Stmt* loop_statement(Parser& p);
static void loop_body(Parser& p, Loop& loop);
static const Stmt* switch_statement(Parser& p);
static bool starts_label(const Parser& p);
static const Stmt* label(Parser& p);
static const Stmt* jump_statement(Parser& p);
static const Stmt* return_statement(Parser& p);
static const Expr* parenthesized_condition(Parser& p);

// block = "{" block-item* case-items* "}"
const Stmt* block(Parser& p) {
  const Token& open = p.expect("{");
  const std::size_t live = p.body.live.size();
  p.scopes.emplace_back();
  std::vector<const Stmt*> items;
  std::vector<CaseScope> cases;
  while (!p.accept("}")) {
    if (p.peek().kind == Token::Kind::end)
      throw Fault{p.peek().place(), "expected '}'", {{open.place(), "to match this '{'"}}};
    is_case_word(p.peek()) ? case_items(p, items, cases) : block_item(p, items);
  }

  // A case whose variables a later case has used, as C allows, cannot keep its braces.
  std::set<const Stmt*> opened;
  std::set<std::string_view> shared_names;
  for (const auto& [statements, mentions] : cases) {
    const auto is_used_later = [](const auto& entry) { return entry.first->mentions > entry.second; };
    if (std::none_of(mentions.begin(), mentions.end(), is_used_later)) continue;
    opened.insert(statements);
    for (const Stmt* item : statements->as<Block>()->items) {
      if (item->as<Declaration>() && !shared_names.insert(item->at->text).second)
        fault(*item->at, "redefinition of '{}', which an earlier case shares with others", item->at->text);
    }
  }
  std::vector<const Stmt*> all;
  for (const Stmt* item : items) {
    const std::vector<const Stmt*> parts =
        opened.contains(item) ? item->as<Block>()->items : std::vector{item};
    all.insert(all.end(), parts.begin(), parts.end());
  }
  return scoped(p, open, std::move(all), live);
}

// case-items = label+ block-item*
// Each case is a scope, so two may declare one name. Later cases still see a name that means nothing else.
static void case_items(Parser& p, std::vector<const Stmt*>& out, std::vector<CaseScope>& cases) {
  bool may_fall = p.is_in_c;
  const Token& at = p.peek();
  while (is_case_word(p.peek())) {
    may_fall |= p.pragma("fallthrough") != nullptr;
    out.push_back(label(p));
  }
  const std::size_t live = p.body.live.size();
  p.scopes.emplace_back();
  std::vector<const Stmt*> items;
  for (;;) {
    // The pragma belongs before the case that falls, but programs also put it where the `break` would be.
    may_fall |= p.pragma("fallthrough") != nullptr;
    if (is_case_word(p.peek()) || p.peek().is("}") || p.peek().kind == Token::Kind::end) break;
    block_item(p, items);
  }
  const bool has_cleanup = p.body.live.size() > live;
  const Scope own = std::move(p.scopes.back());
  CaseScope& result = cases.emplace_back(CaseScope{scoped(p, at, std::move(items), live)});
  out.push_back(result.block);
  if (is_case_word(p.peek()) && !may_fall && falls_through(*result.block))
    fault(p.peek(),
          "the case before this one must end with 'break' or 'return', or have '#pragma fallthrough'");

  if (has_cleanup) return;
  Scope& later = p.scopes.back();
  later.tags.insert(own.tags.begin(), own.tags.end());
  for (const auto& [name, symbol] : own.names) {
    if (p.find(name) && !later.from_cases.contains(name)) continue;
    later.from_cases.insert(name);
    later.names[name] = symbol;
    if (auto* variable = std::get_if<Variable*>(&symbol))
      result.mentions.emplace_back(*variable, (*variable)->mentions);
  }
}

// Ends the innermost scope.
const Stmt* scoped(Parser& p, const Token& at, std::vector<const Stmt*> items, std::size_t live) {
  p.scopes.pop_back();
  p.body.live.resize(live);
  return p.make(at, Block{std::move(items)});
}

// block-item = label | declaration | statement
// The pragmas before it hold until its end.
void block_item(Parser& p, std::vector<const Stmt*>& out) {
  const Nested nested(p);
  const auto before = std::tuple(p.check.checks_arrays, p.body.stack_pragma, p.body.stack_words);
  if (p.pragma("unsafe", "arrays")) p.check.checks_arrays = false;
  if (const Token* stack = p.pragma("stackcalls")) {
    p.body.stack_pragma = stack;
    p.body.stack_words = p.pragma_number(*stack);
  }
  if (starts_label(p)) {
    out.push_back(label(p));
  } else if (starts_declaration(p)) {
    declaration(p, out);
  } else {
    const Stmt* item = statement(p);
    out.insert(out.end(), p.body.input_declarations.begin(), p.body.input_declarations.end());
    p.body.input_declarations.clear();
    out.push_back(item);
  }
  std::tie(p.check.checks_arrays, p.body.stack_pragma, p.body.stack_words) = before;
}

// substatement = label* statement
// It is a scope of its own.
const Stmt* substatement(Parser& p) {
  const Token& at = p.peek();
  const std::size_t live = p.body.live.size();
  std::vector<const Stmt*> outer = std::exchange(p.body.input_declarations, {});
  p.scopes.emplace_back();
  std::vector<const Stmt*> items;
  while (starts_label(p)) items.push_back(label(p));
  if (starts_declaration(p)) fault(p.peek(), "expected a statement, not a declaration");
  block_item(p, items);
  p.body.input_declarations = std::move(outer);
  if (items.size() > 1) return scoped(p, at, std::move(items), live);
  p.scopes.pop_back();
  return items[0];
}

// unsafe-block = "unsafe" block
static const Stmt* unsafe_block(Parser& p) {
  p.next();
  ++p.body.unsafe_blocks;
  const Stmt* result = block(p);
  --p.body.unsafe_blocks;
  return result;
}

// statement = attributes (block | unsafe-block | if | loop | switch | jump | return | asm
//                         | par | select | transaction | statement-list? ";")
static const Stmt* statement(Parser& p) {
  const Token& first = p.peek();
  const bool has_ordered_pragma = p.pragma("ordered");
  Attributes said;
  attributes(p, said);
  if (said.has("combine") && !p.peek().is("par")) fault(first, "'[[combine]]' goes before a par");
  if (said.has("distribute")) fault(first, "'[[distribute]]' goes before a branch of a par");
  if (said.has("ordered") && !p.peek().is("select")) fault(first, "'[[ordered]]' goes before a select");
  const Token& at = p.peek();
  if (at.is("unsafe") && p.peek(1).is("{")) return unsafe_block(p);
  if (p.peek().is("{") && !(at.span && p.peek(at.span + 1).is("="))) return block(p);
  if (at.is("if")) return if_statement(p);
  if (at.is("while") || at.is("do") || at.is("for")) return loop_statement(p);
  if (at.is("switch")) return switch_statement(p);
  if (at.is("break") || at.is("continue") || at.is("goto")) return jump_statement(p);
  if (at.is("return")) return return_statement(p);
  if (at.is("asm")) return asm_statement(p);
  if (at.is("par")) return par_statement(p, said.has("combine"));
  if (at.is("master") || at.is("slave")) return transaction_statement(p, false);
  if (at.is("on")) fault(at, "'on' can only place a branch of a par in 'main'");
  if (at.is("select") && p.peek(1).is("{"))
    return select_statement(p, p.next(), has_ordered_pragma || said.has("ordered"));
  const Stmt* result = at.is(";") ? p.make(at, Block{}) : statement_list(p);
  p.expect(";");
  return result;
}

// statement-list = simple-statement ("," simple-statement)*
// So `c <: i, i++` is an output and then an increment. Expressions side by side are joined by C's comma.
static const Stmt* statement_list(Parser& p) {
  std::vector<const Stmt*> items{simple_statement(p)};
  const Token& first_comma = p.peek();
  while (p.peek().is(",")) {
    const Token& comma = p.next();
    const Stmt* item = simple_statement(p);
    const auto* left = items.back()->as<Evaluation>();
    if (const auto* right = item->as<Evaluation>(); left && right) {
      items.back() =
          p.make(*items.back()->at, Evaluation{p.check.binary(comma, left->expression, right->expression)});
    } else {
      items.push_back(item);
    }
  }
  return items.size() == 1 ? items[0] : p.make(first_comma, Block{std::move(items)});
}

// simple-statement = unpacking | assignment | transfer
const Stmt* simple_statement(Parser& p) {
  const Token& at = p.peek();
  if (at.is("{")) return unpacking(p);
  const Expr* value = assignment(p);
  return starts_transfer(p) ? transfer(p, at, value) : p.make(at, Evaluation{value});
}

// unpacking = "{" ("void" | conditional) ("," ("void" | conditional))* "}" "=" call
static const Stmt* unpacking(Parser& p) {
  const Token& open = p.expect("{");
  Unpacking form{};
  do {
    form.targets.push_back(p.accept("void") ? nullptr : conditional(p));
  } while (p.accept(","));
  p.expect("}");
  p.expect("=");
  form.call = assignment(p);
  p.check.unpacking(form);
  return p.make(open, std::move(form));
}

// parenthesized-condition = "(" expression ")"
static const Expr* parenthesized_condition(Parser& p) {
  p.expect("(");
  const Expr* condition = p.check.condition(expression(p));
  if (p.options.all_warnings && condition->as<Assignment>() && condition->at->is("=")) {
    p.diagnostics.warning(condition->at->place(),
                          "an assignment is used as a condition; write '==', or put it in parentheses");
  }
  p.expect(")");
  return condition;
}

// if = "if" "(" expression ")" substatement ("else" (if | substatement))?
static const Stmt* if_statement(Parser& p) {
  const Token& at = p.peek();
  If form;
  do {
    const Expr* condition = p.accept("if") ? parenthesized_condition(p) : nullptr;
    if (form.arms.size() == max_expression_depth)
      fault(at, "an 'if' has at most {} arms", max_expression_depth);
    form.arms.push_back({condition, substatement(p)});
  } while (form.arms.back().condition && p.accept("else"));
  return p.make(at, std::move(form));
}

// loop = "while" "(" expression ")" substatement
//      | "do" substatement "while" "(" expression ")" ";"
//      | "for" "(" (declaration | statement-list? ";") expression? ";" statement-list? ")" substatement
static const Stmt* loop_statement(Parser& p) {
  Loop loop{.is_unrolled = p.pragma("loop", "unroll") != nullptr};
  const Token& at = p.next();
  if (at.is("while")) {
    loop.condition = parenthesized_condition(p);
    loop_body(p, loop);
    return p.make(at, loop);
  }
  if (at.is("do")) {
    loop.tests_first = false;
    loop_body(p, loop);
    p.expect("while");
    loop.condition = parenthesized_condition(p);
    p.expect(";");
    return p.make(at, loop);
  }
  const std::size_t live = p.body.live.size();
  p.scopes.emplace_back();
  std::vector<const Stmt*> items;
  p.expect("(");
  if (starts_declaration(p)) {
    declaration(p, items);
  } else if (!p.accept(";")) {
    items.push_back(statement_list(p));
    p.expect(";");
  }
  if (!p.peek().is(";")) loop.condition = p.check.condition(expression(p));
  p.expect(";");
  if (!p.peek().is(")")) loop.step = statement_list(p);
  p.expect(")");
  items.insert(items.begin(), p.body.input_declarations.begin(), p.body.input_declarations.end());
  p.body.input_declarations.clear();
  loop_body(p, loop);
  items.push_back(p.make(at, loop));
  return scoped(p, at, std::move(items), live);
}

// loop-body = substatement
static void loop_body(Parser& p, Loop& loop) {
  p.body.enclosing.push_back({Enclosing::Kind::loop, p.body.live.size()});
  loop.body = substatement(p);
  loop.has_break = p.body.enclosing.back().has_break;
  p.body.enclosing.pop_back();
}

// switch = "switch" "(" expression ")" substatement
static const Stmt* switch_statement(Parser& p) {
  const Token& at = p.next();
  p.expect("(");
  Switch form{p.check.integer(expression(p), "the value of a switch")};
  p.expect(")");
  p.body.enclosing.push_back({Enclosing::Kind::choice, p.body.live.size()});
  p.body.enclosing.back().switch_type = p.types.promoted(form.value->type);
  form.body = substatement(p);
  form.has_break = p.body.enclosing.back().has_break;
  form.has_default = p.body.enclosing.back().has_default;
  p.body.enclosing.pop_back();
  return p.make(at, form);
}

static bool starts_label(const Parser& p) {
  return p.peek().is("case") || p.peek().is("default") ||
         (p.peek().is_identifier() && p.peek(1).is(":") && !starts_width(p, 1));
}

// label = ("case" constant | "default" | name) ":"
static const Stmt* label(Parser& p) {
  const Token& at = p.next();
  Label form;
  if (at.is_identifier()) {
    if (!p.body.labels.emplace(at.text, Target{&at, p.body.live}).second)
      fault(at, "redefinition of label '{}'", at.text);
  } else {
    const std::int64_t value = at.is("case") ? p.check.constant(conditional(p), "a case's value") : 0;
    const auto choice = std::find_if(p.body.enclosing.rbegin(), p.body.enclosing.rend(),
                                     [](const Enclosing& e) { return e.kind != Enclosing::Kind::loop; });
    if (choice == p.body.enclosing.rend() || choice->kind != Enclosing::Kind::choice) {
      fault(at, "'{}' is not directly in a switch or a select", at.text);
    }
    if (choice->live != p.body.live.size()) {
      throw Fault{at.place(),
                  "cannot jump to this case",
                  {{p.body.live.back()->place(), "the jump would bypass this"}}};
    }
    form.value = wrapped(value, *choice->switch_type);
    if (at.is("default") && std::exchange(choice->has_default, true))
      fault(at, "a switch has one 'default' at most");
    if (at.is("case") && !choice->cases.insert(form.value).second)
      fault(at, "duplicate case value {}", form.value);
  }
  p.expect(":");
  return p.make(at, form);
}

// jump = ("break" | "continue" | "goto" name) ";"
static const Stmt* jump_statement(Parser& p) {
  const Token& at = p.next();
  Stmt* jump = p.make(at, Jump{at.is("goto") ? &p.identifier() : nullptr});
  p.expect(";");
  if (at.is("goto")) {
    p.body.gotos.emplace_back(jump, Target{jump->as<Jump>()->label, p.body.live});
    return jump;
  }
  for (Enclosing& e : std::views::reverse(p.body.enclosing)) {
    if (e.kind == Enclosing::Kind::par) fault(at, "'{}' cannot leave a branch of a par", at.text);
    if (at.is("continue") && e.kind != Enclosing::Kind::loop) continue;
    e.has_break |= at.is("break");
    std::get<Jump>(jump->form).live = e.live;
    return jump;
  }
  fault(at, "'{}' is not in a loop{}", at.text, at.is("break") ? ", a switch or a select" : "");
}

// return = "return" (expression | "{" assignment ("," assignment)* "}")? ";"
static const Stmt* return_statement(Parser& p) {
  const Token& at = p.next();
  if (p.check.par_depth) fault(at, "'return' cannot leave a branch of a par");
  Return form;
  if (p.accept("{")) {
    do {
      form.values.push_back(assignment(p));
    } while (p.accept(","));
    p.expect("}");
  } else if (!p.peek().is(";")) {
    form.values.push_back(expression(p));
  }
  p.expect(";");
  const Type& result = *p.body.function->type->base();
  const std::size_t given = form.values.size();
  const std::size_t wanted =
      result.is(Kind::results) ? result.record()->fields.size() : !result.is(Kind::none);
  if (given == 1 && wanted != 1 && compatible(*form.values[0]->type, result))
    return p.make(at, std::move(form));
  if (given != wanted) {
    fault(at, "'{}' has {} result{}, but this returns {}", p.body.function->name->text, wanted,
          wanted == 1 ? "" : "s", given);
  }
  for (std::size_t i = 0; i < given; ++i) {
    p.check.convert(*form.values[i], wanted > 1 ? *result.record()->fields[i].type : result, "returning");
    p.check.outlives_call(*form.values[i], wanted > 1 ? *result.record()->fields[i].type : result);
  }
  return p.make(at, std::move(form));
}

}  // namespace toolchain::xc::grammar
