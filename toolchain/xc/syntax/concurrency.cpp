// The statements that XC adds: input and output, transactions, `par` and `select`.
#include <algorithm>
#include <utility>

#include "toolchain/xc/sema/conditions.hpp"
#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;
using Condition = Transfer::Condition;

// Whether the two are spelled alike, and so name one channel.
bool same_expression(const Expr& first, const Expr& second) {
  const Expr& a = first.bare();
  const Expr& b = second.bare();
  if (a.form.index() != b.form.index() || a.at->text != b.at->text || a.variable() != b.variable())
    return false;
  const Expressions x = operands_of(a);
  const Expressions y = operands_of(b);
  return std::equal(x.begin(), x.end(), y.begin(), y.end(),
                    [](auto* p, auto* q) { return same_expression(*p, *q); });
}

// A variable of the expression whose id is at least `first_id`.
const Expr* inner_name(const Expr& e, int first_id) {
  if (e.variable() && !e.variable()->has_file_scope() && e.variable()->id >= first_id) return &e;
  for (const Expr* operand : operands_of(e)) {
    if (const Expr* found = inner_name(*operand, first_id)) return found;
  }
  return nullptr;
}

// A resource has one event vector, so a later case would silently replace an earlier. Two guards may keep
// them apart.
void refuse_repeated_resource(const Select& select) {
  std::map<std::string, const Select::Case*> cases;
  for (const Select::Case& option : select.cases) {
    const std::optional<std::string> name = option.resource() ? fixed_name(*option.resource()) : std::nullopt;
    if (!name) continue;
    const Method* method = option.method();
    const std::string dotted = method ? fmt::format(".{}", method->name->text) : "";
    const auto [earlier, is_new] = cases.emplace(*name + dotted, &option);
    if (is_new || (option.guard && earlier->second->guard)) continue;
    throw Fault{option.at->place(),
                fmt::format("two cases of this select wait for '{}{}', which can have only one event",
                            root_of(*option.resource())->name->text, dotted),
                {{earlier->second->at->place(), "the other is here"}}};
  }
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static void input_condition(Parser& p, Transfer& transfer);
static const Expr* destination(Parser& p, const Type*& type);
static Replicator replicator(Parser& p);
static Select::Case select_case(Parser& p);
static bool starts_default(const Parser& p);
static bool has_semicolon_inside(const Parser& p);
static const Token* find_guard_arrow(const Parser& p);
static void case_action(Parser& p, Select::Case& option);
static const Stmt* case_body(Parser& p);

bool starts_width(const Parser& p, std::size_t ahead) {
  return p.peek(ahead).is(":") && p.peek(ahead + 1).kind == Token::Kind::number &&
         (p.peek(ahead + 2).is("<:") || p.peek(ahead + 2).is("@"));
}

bool starts_transfer(const Parser& p) {
  return starts_width(p, 0) || p.peek().is("<:") || p.peek().is(":>") || p.peek().is("@") ||
         p.peek().is("when");
}

// transfer = resource ("@" time)? input-condition? ":>" ">>"? destination ("@" destination)?
//          | resource (":" bits)? ("@" time)? "<:" ">>"? assignment ("@" destination)?
const Stmt* transfer(Parser& p, const Token& start, const Expr* resource) {
  Transfer form{.resource = resource, .type = p.types.unsigned_int};
  if (p.accept(":")) form.bits = p.check.integer(primary(p), "a number of bits");
  if (p.accept("@")) form.time = assignment(p);
  if (p.accept("when")) input_condition(p, form);
  if (!p.peek().is("<:") && !p.peek().is(":>")) fault(p.peek(), "expected '<:' or ':>'");
  const Token& op = p.next();
  form.is_output = op.is("<:");
  form.shifts = p.accept(">>");
  form.value = form.is_output ? assignment(p) : destination(p, form.type);
  if (const Type* ignored = nullptr; p.accept("@")) form.timestamp = destination(p, ignored);
  p.check.transfer(op, form);
  if (resource->type->is_channel()) form.transaction = transaction_on(p, *resource);
  return p.make(start, form);
}

// input-condition = "when" ("pinseq" | "pinsneq" | "timerafter") "(" value ")"
//                 | "when" ("pinseq_at" | "pinsneq_at") "(" value "," time ")"
static void input_condition(Parser& p, Transfer& form) {
  const Token& name = p.next();
  const bool is_timed = name.is("pinseq_at") || name.is("pinsneq_at");
  if (name.is("pinseq") || name.is("pinseq_at")) form.condition = Condition::equal;
  if (name.is("pinsneq") || name.is("pinsneq_at")) form.condition = Condition::not_equal;
  if (name.is("timerafter")) form.condition = Condition::after;
  if (form.condition == Condition::none) fault(name, "expected 'pinseq', 'pinsneq' or 'timerafter'");
  const Expressions given = arguments(p);
  if (given.size() != (is_timed ? 2U : 1U))
    fault(name, "'{}' takes {}", name.text, is_timed ? "a value and a time" : "one value");
  form.operand = given[0];
  if (is_timed) form.time = given[1];
}

// destination = "void" | specifiers name? | cast
// Gives null if the value is to be dropped.
static const Expr* destination(Parser& p, const Type*& type) {
  if (!starts_type(p)) return cast(p);
  if (p.peek().is("void") && !p.peek(1).is("*")) {
    p.next();
    return nullptr;
  }
  const Declarator d = declarator(p, specifiers(p).type);
  type = d.type;
  if (!d.name || d.name->is("_")) return nullptr;
  // Programs write `c :> int ignored;` several times in one block.
  const auto before = p.scopes.back().names.find(d.name->text);
  if (before != p.scopes.back().names.end() && std::holds_alternative<Variable*>(before->second)) {
    Variable& same = *std::get<Variable*>(before->second);
    if (compatible(*same.type, *d.type)) return p.check.name(*d.name, same);
  }
  Variable& variable = new_variable(p, *d.name, d.type, Variable::Storage::local);
  variable.is_defined = true;
  p.check.variable(variable);
  p.bind(*d.name, &variable);
  p.body.input_declarations.push_back(p.make(*d.name, Declaration{&variable}));
  return p.check.name(*d.name, variable);
}

// The id of the transaction that is open on the channel, or 0. A transaction is on the first channel that it
// uses.
int transaction_on(Parser& p, const Expr& channel) {
  if (channel.type->is_streaming()) return 0;
  for (const Transaction* open : p.body.transactions) {
    if (open->channel && same_expression(*open->channel, channel)) return open->id;
  }
  if (p.body.transactions.empty() || p.body.transactions.back()->channel) return 0;
  p.body.transactions.back()->channel = &channel;
  return p.body.transactions.back()->id;
}

// transaction = ("master" | "slave") substatement
// In a case of a select, a call has no semicolon and needs no `slave`.
const Stmt* transaction_statement(Parser& p, bool is_case) {
  const Token& at = p.peek().is_identifier() ? p.peek() : p.next();
  const int first_inner_id = static_cast<int>(p.unit.variables.size());
  Transaction form{.id = ++p.last_transaction, .is_master = at.is("master")};
  p.body.transactions.push_back(&form);
  p.body.live.push_back(&at);
  form.body = is_case && !p.peek().is("{") ? simple_statement(p) : substatement(p);
  p.body.live.pop_back();
  p.body.transactions.pop_back();
  if (!form.channel)
    fault(at, "a transaction must input or output on a channel that is not streaming or in one already");
  if (const Expr* inner = inner_name(*form.channel, first_inner_id)) {
    fault(*inner->at,
          "a transaction is on one channel, which cannot depend on a variable declared inside it");
  }
  return p.make(at, form);
}

// placement = "on" primary ("[" expression "]")* ("." "core" "[" expression "]")? ":"
const Expr* placement(Parser& p, const Expr** core) {
  p.expect("on");
  if ((p.peek().is("tile") || p.peek().is("stdcore")) && !p.find(p.peek().text)) {
    fault(p.peek(), "use of undeclared identifier '{}'; it is declared in <platform.h>", p.peek().text);
  }
  const bool checked = std::exchange(p.check.checks_arrays, false);
  const Expr* tile = primary(p);
  while (p.peek().is("[")) {
    const Token& open = p.next();
    tile = p.check.subscript(open, tile, expression(p));
    p.expect("]");
  }
  if (core && p.accept(".")) {
    p.expect("core");
    p.expect("[");
    *core = p.check.integer(expression(p), "the number of a core");
    p.expect("]");
  }
  p.check.checks_arrays = checked;
  if (!tile->type->is(Kind::tileref)) fault(*tile->at, "'on' needs a tile, not '{}'", describe(*tile->type));
  p.expect(":");
  return tile;
}

// replicator = "(" specifiers name "=" assignment ";" expression ";" expression ")"
static Replicator replicator(Parser& p) {
  p.expect("(");
  const Type* type = specifiers(p).type;
  const Token& name = p.identifier();
  if (!type->is_integer()) fault(name, "the index of a replicator must be an integer");
  Variable& index = new_variable(p, name, type, Variable::Storage::local);
  index.is_defined = true;
  p.expect("=");
  const Expr* first = p.check.integer(assignment(p), "the first index");
  p.bind(name, &index);
  p.expect(";");
  const Expr* condition = p.check.condition(expression(p));
  p.expect(";");
  const Expr* step = expression(p);
  p.expect(")");
  index.is_index = true;
  return {&index, first, condition, step};
}

// task-attributes = ("[[combine]]" | "[[distribute]]")*
static void task_attributes(Parser& p, Par::Item& item) {
  if (!starts_attribute(p) || !(p.peek(2).is("combine") || p.peek(2).is("distribute"))) return;
  Attributes said;
  attributes(p, said);
  item.is_combined |= said.has("combine");
  item.is_distributed |= said.has("distribute");
}

// par    = "par" replicator? ("{" (branch | ";")* "}" | branch)
// branch = task-attributes placement? task-attributes substatement
const Stmt* par_statement(Parser& p, bool is_combined) {
  const Token& at = p.next();
  const std::size_t live = p.body.live.size();
  p.scopes.emplace_back();
  std::vector<const Stmt*> items = open_branches(p);
  Par form{.first_inner_id = static_cast<int>(p.unit.variables.size()),
           .is_combined = is_combined,
           .is_unsafe = p.body.unsafe_blocks > 0};
  ++p.check.par_depth;
  p.body.function->has_par = true;
  if (p.peek().is("(")) {
    const Replicator& range = form.replicator.emplace(replicator(p));
    for (const Expr* part : {range.first, range.condition, range.step}) p.check.need_value(*part);
  }
  p.body.enclosing.push_back({Enclosing::Kind::par});
  std::vector<Transaction*> transactions = std::exchange(p.body.transactions, {});
  const bool is_braced = p.accept("{");
  while (is_braced ? !p.accept("}") : form.items.empty()) {
    if (is_braced && p.accept(";")) continue;  // as after a `}`; it takes no thread
    Par::Item item;
    task_attributes(p, item);
    if (p.peek().is("on") && !p.body.function->name->is("main"))
      fault(p.peek(), "'on' can only place a branch of a par in 'main'");
    if (p.peek().is("on") && !p.body.placement) p.body.placement = &p.peek();
    if (p.peek().is("on")) item.tile = placement(p, &item.core);
    task_attributes(p, item);
    p.body.live.push_back(&at);
    p.body.live.push_back(&p.peek());  // which tells this branch from the others
    item.body = branch_body(p);
    p.body.live.resize(p.body.live.size() - 2);
    form.items.push_back(item);
  }
  p.body.transactions = std::move(transactions);
  p.body.enclosing.pop_back();
  --p.check.par_depth;
  items.push_back(p.make(at, std::move(form)));
  const Stmt* whole = scoped(p, at, items, live);
  return items.size() == 1 ? items[0] : whole;
}

// select      = "select" select-body
// select-body = "{" (attributes "case" select-case | (expression "=>")? "default" case-body)* "}"
const Stmt* select_statement(Parser& p, const Token& at, bool is_ordered) {
  Select form{.is_ordered = is_ordered};
  p.body.enclosing.push_back({Enclosing::Kind::select, p.body.live.size()});
  for (p.expect("{"); !p.accept("}");) {
    // [[independent_guard]] changes nothing here, since any case may have a guard.
    Attributes ignored;
    attributes(p, ignored);
    const Token& start = p.peek();
    const Stmt* body = nullptr;
    p.scopes.emplace_back();
    if (start.is("case")) {
      body = form.cases.emplace_back(select_case(p)).body;
    } else if (starts_default(p)) {
      if (form.otherwise) fault(start, "a select has one 'default' at most");
      if (!start.is("default")) {
        form.otherwise_guard = p.check.condition(expression(p));
        p.expect("=>");
      }
      p.expect("default");
      body = form.otherwise = case_body(p);
    } else {
      fault(start, "expected 'case' or 'default'");
    }
    p.scopes.pop_back();
    if (!p.peek().is("}") && !body->at->is(";") && can_complete(*body))
      fault(start, "a case of a select must end with 'break' or 'return'");
  }
  refuse_repeated_resource(form);
  form.has_break = p.body.enclosing.back().has_break;
  p.body.enclosing.pop_back();
  return p.make(at, std::move(form));
}

// select-case = replicator* (expression "=>")? case-action (case-body | ";")
// The semicolon is for a call of a select function.
static Select::Case select_case(Parser& p) {
  Select::Case option{.at = &p.expect("case")};
  Attributes ignored;
  attributes(p, ignored);
  while (p.peek().is("(") && starts_type(p, 1) && p.peek(p.peek().span).is(")") && has_semicolon_inside(p)) {
    if (option.replicators.size() == max_nesting)
      fault(p.peek(), "nesting is deeper than the limit of {} levels", max_nesting);
    option.replicators.push_back(replicator(p));
  }
  if (const Token* arrow = find_guard_arrow(p)) {
    option.guard = p.check.condition(expression(p));
    if (&p.peek() != arrow) fault(p.peek(), "expected '=>'");
    p.next();
  }
  case_action(p, option);
  option.declarations = std::exchange(p.body.input_declarations, {});
  if (!option.resource() && p.peek().is(";")) {
    option.body = p.make(p.next(), Block{});
    p.body.enclosing.back().has_break = true;
  } else {
    // A call is answered on every way out of its case.
    const bool answers = option.method() && !option.method()->is_notification;
    if (answers) p.body.live.push_back(option.at);
    option.body = case_body(p);
    if (answers) p.body.live.pop_back();
  }
  return option;
}

static bool starts_default(const Parser& p) {
  if (p.peek().is("default")) return true;
  const bool may_be_guard =
      p.peek().is_identifier() || p.peek().is("(") || p.peek().is("!") || p.peek().is("isnull");
  const Token* arrow = may_be_guard && !p.peek(1).is("{") ? find_guard_arrow(p) : nullptr;
  return arrow && arrow[1].is("default");
}

// Tells a replicator from a cast.
static bool has_semicolon_inside(const Parser& p) {
  return std::any_of(&p.peek(), &p.partner(), [](const Token& token) { return token.is(";"); });
}

// The "=>" of this case, if it has a guard.
static const Token* find_guard_arrow(const Parser& p) {
  int questions = 0;
  for (std::size_t ahead = 0; p.peek(ahead).kind != Token::Kind::end; ahead += p.peek(ahead).span + 1) {
    const Token& token = p.peek(ahead);
    if (token.is("=>")) return &token;
    questions += token.is("?");
    if (token.is(";") || (token.is(":") && questions-- == 0)) break;
  }
  return nullptr;
}

// case-action = interface-case | name each-end transfer | transfer | call | "slave" (block | call)
static void case_action(Parser& p, Select::Case& option) {
  if (starts_interface_case(p)) return interface_case(p, option);
  const Token& start = p.peek();
  const Symbol* symbol = p.find(start.text);
  const Function* function =
      symbol && std::holds_alternative<Function*>(*symbol) ? std::get<Function*>(*symbol) : nullptr;
  if (start.is("master"))
    fault(start, "a select waits for the other end to start, so its transaction is a 'slave'");
  if (start.is("slave") || (function && function->kind == Function::Kind::transaction)) {
    option.action = transaction_statement(p, true);
    return;
  }
  const bool is_for_each = start.is_identifier() && p.peek(1).is("[") && starts_type(p, 2);
  option.action =
      is_for_each ? grammar::transfer(p, start, each_end(p, primary(p), option)) : simple_statement(p);
  const auto* transfer = option.action->as<Transfer>();
  const auto* evaluation = option.action->as<Evaluation>();
  const Call* call = evaluation ? evaluation->expression->as<Call>() : nullptr;
  function = call ? call->function() : nullptr;
  if (transfer) {
    if (transfer->is_output) fault(start, "a case of a select cannot be an output");
    if (transfer->transaction)
      fault(start, "a select cannot wait on the channel of the transaction that it is in");
  } else if (function && function->is_select_handler) {
    return;
  } else if (!function || function->kind != Function::Kind::select) {
    fault(start,
          "a case must be an input, or a call of a transaction, a select function or a select handler");
  } else if (function->body && function->body->as<Select>()->otherwise) {
    fault(start, "'{}' has a 'default', so it cannot be a case of another select", function->name->text);
  }
}

// case-body = ":" block-item*
static const Stmt* case_body(Parser& p) {
  const Token& colon = p.expect(":");
  const std::size_t live = p.body.live.size();
  p.scopes.emplace_back();
  std::vector<const Stmt*> items;
  const auto starts_case = [&] { return p.peek(starts_attribute(p) ? p.peek().span + 1 : 0).is("case"); };
  while (!starts_case() && !starts_default(p) && !p.peek().is("}")) block_item(p, items);
  return scoped(p, colon, std::move(items), live);
}

}  // namespace toolchain::xc::grammar
