// The length of a local array may come from a `static const` parameter whose value is not fixed: that of a
// function's general form, or of a function in an interface. The callers can be in other files, so each call
// tells the mapper what it passes, and the function has room for the largest.
//
//   f(8);                              .add_to_set f.argument0.all, 8
//
//   void f(static const int n) {       void f(int n) { frame of f.argument0 + 1 words { f__body(n, rooms); }
//   }
//     int a[n + 1];              ->    void f__body(int n, rooms) {
//   }                                    int (&a)[] = the first n + 1 elements of rooms[0];
//                                      }
//
// When a file is compiled again at the link, the largest may be known. The room is then a plain array.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "toolchain/xc/desugar/checks.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

// A number that is never less than some value, as an expression for the mapper and, if it is known, as
// itself.
struct Most {
  std::string text;
  std::optional<std::int64_t> value;
};

Most known(std::int64_t value) {
  value = std::clamp<std::int64_t>(value, 0, INT32_MAX);
  return {std::to_string(value), value};
}

Most combined(const Most& a, std::string_view op, const Most& b) {
  if (!a.value || !b.value) return {fmt::format("({} {} {})", a.text, op, b.text)};
  const std::int64_t x = *a.value, y = *b.value;
  if (op == "$M") return known(std::max(x, y));
  if (op == "<<" || op == ">>")
    return known(op == "<<" ? x << std::min<std::int64_t>(y, 31) : x >> std::min<std::int64_t>(y, 31));
  return known(op == "+" ? x + y : op == "-" ? x - y : op == "*" ? x * y : x / y);
}

class StaticArrays : public Rewriter {
 public:
  StaticArrays(Program& whole, Diagnostics& diagnostics) : Rewriter(whole), diagnostics_(diagnostics) {}

 private:
  // It is never less than the expression, given that no part of that is negative.
  Most most(const Expr& whole) {
    const Expr& e = whole.bare();
    if (const auto value = integer_value(e)) return known(*value);
    if (const Variable* variable = e.variable()) return most(*variable, *e.at);
    if (const auto* cast = e.as<Cast>()) return most(*cast->operand);
    if (const auto* choice = e.as<Conditional>())
      return combined(most(*choice->then), "$M", most(*choice->otherwise));
    if (!e.as<Binary>()) fault(*e.at, "this must be a constant");
    const auto [op, left, right] = *e.as<Binary>();
    const std::optional<std::int64_t> constant = integer_value(*right);
    if (op == "-" && constant) return combined(combined(most(*left), "$M", most(*right)), "-", most(*right));
    if (op == "+" || op == "*" || op == "<<" || ((op == "/" || op == ">>") && constant > 0))
      return combined(most(*left), op, most(*right));
    if (op == "|" || op == "^") return combined(most(*left), "+", most(*right));
    return op == "-" || op == "/" || op == "%" || op == ">>" || op == "&" ? most(*left) : known(1);
  }

  Most most(const Variable& variable, const Token& where) {
    if (!variable.is_fixed_by_callers) fault(where, "this must be a constant");
    if (variable.largest_value.empty()) {
      if (!constants_.contains(&variable)) {
        const Most value = most(*variable.initializer->value);
        const std::string symbol = unique("constant");
        program.assembly.push_back(fmt::format(".set {}, {}", symbol, value.text));
        constants_[&variable] = {symbol, value.value};
      }
      return constants_[&variable];
    }
    const std::string& symbol = variable.largest_value;
    if (defined_.insert(symbol).second)
      program.assembly.push_back(fmt::format(".max_reduce {0}, {0}.all, 0", symbol));
    const auto given = program.options.callers.largest_arguments.find(symbol);
    return {symbol, given == program.options.callers.largest_arguments.end() ? std::nullopt
                                                                             : std::optional(given->second)};
  }

  const Expr* rewrite_expression(const Expr& e) override {
    if (const auto found = references_.find(e.as<Name>() ? e.variable() : nullptr);
        found != references_.end())
      return name(*found->second);
    const Call* form = e.as<Call>();
    for (std::size_t i = 0; form && form->function() && i < form->signature().parameters.size(); ++i) {
      if (!form->signature().parameters[i].is_static) continue;
      const Function& callee = *form->function();
      const std::string symbol = (callee.origin ? *callee.origin : callee).largest_argument(i);
      const std::string value = most(*form->arguments[i]).text;
      const std::string directive = fmt::format(".add_to_set {}.all, {}", symbol, value);
      if (value != symbol && defined_.insert(directive).second) program.assembly.push_back(directive);
    }
    return copy(e);
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    const auto* declaration = s.as<Declaration>();
    if (!declaration || !declaration->variable->static_length()) return copy(s);
    const Variable& array = *declaration->variable;
    if (current->kind != Function::Kind::plain || current->type->signature()->is_variadic)
      fault(*array.name, "the length of an array in this kind of function must be a constant");
    const Expressions& parts = declaration->initializer->value->as<Builtin>()->arguments;
    const Type* each = array.type->base();
    Statements items;
    const auto [start, capacity] = room_for(each, most(*parts[0]), items);

    // A caller that is not XC, or that goes through a pointer, has told the mapper nothing.
    const Expr* length = name(temporary("length"));
    items.push_back(declare(*length->variable(), parts[0]));
    items.push_back(evaluate(run_time_check(*this, diagnostics_, binary(length, "<=", capacity), *array.name,
                                            "no direct call from XC gives this array such a length")));
    if (parts.size() > 1) {
      const Expr* bytes = binary(length, "*", number(each->size()));
      items.push_back(evaluate(
          runtime("__xc_initialise", {start, bytes, lower(parts[1]), number(parts[1]->type->size())})));
    }
    const Variable& reference =
        variable(std::string(array.name->text), types.add({Reference{types.array_of(each, -1)}}));
    references_[&array] = &reference;
    items.push_back(declare(reference, slice(each, start, length)));
    return sequence(std::move(items));
  }

  // Gives the room's address, and how many elements it holds.
  std::pair<const Expr*, const Expr*> room_for(const Type* each, const Most& length, Statements& out) {
    const std::int64_t size = std::max<std::int64_t>(each->size(), 1);
    if (length.value && *length.value * size <= max_plain_bytes) {
      const Variable& room =
          temporary("room", types.array_of(each, static_cast<int>(std::max<std::int64_t>(*length.value, 1))));
      out.push_back(declare(room));
      return {word(name(room)), number(*length.value)};
    }
    if (!records_) records_ = &variable("__rooms", types.pointer_to(words(2)), Variable::Storage::parameter);
    const Expr* record = element(name(*records_), number(static_cast<int>(rooms_.size())));
    rooms_.push_back({.words = fmt::format("({} * {} + 3) / 4", length.text, each->size())});
    return {word_at(record, layout::task_stack),
            binary(binary(word_at(record, layout::task_stack_words), "*", number(4)), "/", number(size))};
  }

  void rewrite_function(Function& whole) override {
    Rewriter::rewrite_function(whole);
    if (!records_) return;
    Function& inner = variant(whole, "body", {std::exchange(records_, nullptr)});
    inner.is_static = true;
    inner.body = whole.body;
    const Variable& records = temporary("rooms", types.array_of(words(2), static_cast<int>(rooms_.size())));
    const Expr* value = forward(whole, inner, {name(records)});
    Variable* result = value->type->is(Type::Kind::none) ? nullptr : &temporary("result", value->type);
    if (result) result->is_written_in_par = true;
    const Stmt* frame = stmt(Frame{result ? assign(name(*result), value) : evaluate(value),
                                   std::exchange(rooms_, {}), name(records)});
    whole.body = block({declare(records), result ? declare(*result) : nullptr, frame,
                        result ? stmt(Return{{name(*result)}}) : nullptr});
  }

  static constexpr std::int64_t max_plain_bytes = 1 << 16;  // clang cannot reach all of a far larger frame

  Diagnostics& diagnostics_;
  std::set<std::string> defined_;
  std::map<const Variable*, Most> constants_;
  std::map<const Variable*, const Variable*> references_;  // that stand for the arrays
  std::vector<Frame::Room> rooms_;                         // of this function
  Variable* records_ = nullptr;
};

}  // namespace

void lower_static_arrays(Program& program, Diagnostics& diagnostics) {
  StaticArrays(program, diagnostics).run();
}

}  // namespace toolchain::xc
