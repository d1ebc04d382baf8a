// A safe pointer is one word, as in C. With it go the start and the size of the object that it was made from:
// its extent. Each use is checked against that. For a local pointer, the extent is two more variables.
//
//   int *p = &a[1];      ->      int *p = &a[1];  unsigned p__start = a, p__size = sizeof a;
//   x = p[i];                    x = *({ int *q = p + i;  check(q is inside the extent);  q; });
//
// stored_extents.hpp has the pointers that are in memory, and bounded_entries.hpp those that cross a call.
#include <algorithm>
#include <set>
#include <utility>

#include "toolchain/xc/desugar/checks.hpp"
#include "toolchain/xc/desugar/extents.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;
using Slot = StoredExtents::Slot;

bool holds_pointers(const Variable& variable) {
  return variable.type->element().is_checked_pointer() && variable.type->is_complete() &&
         variable.type->size() > 0 && !variable.name->file->is_system &&
         !variable.name->text.starts_with("__");
}

// How many of its first arguments point at blocks whose size in bytes is its third.
std::size_t blocks_of(const Call& call) {
  const Function* function = call.function();
  if (!function || !function->name->file->is_system || call.arguments.size() != 3) return 0;
  const Token& name = *function->name;
  return name.is("memcpy") || name.is("memmove") || name.is("memcmp") ? 2 : name.is("memset") ? 1 : 0;
}

class PointerChecks : public Rewriter {
 public:
  PointerChecks(Program& whole, Diagnostics& diagnostics) : Rewriter(whole), diagnostics_(diagnostics) {
    add_bounded_entries(*this, entries_);
    for (const Declaration& global : std::exchange(program.globals, {})) {
      at = global.variable->name;
      for (const Declaration& each : of_static(global)) program.globals.push_back(each);
    }
  }

 private:
  // Declarations

  void rewrite_function(Function& whole) override {
    if (entries_.stubs.contains(&whole)) return;
    set_otherwise_.clear();
    for_each_statement(*whole.body, [&](const Stmt& s) {
      for (const Expr* target : targets_of(s)) set_otherwise_.insert(target ? target->variable() : nullptr);
    });
    const auto found = entries_.of_bounded.find(&whole);
    entry_ = found == entries_.of_bounded.end() ? BoundedEntry{} : *found->second;
    extents_.beside.clear();
    Statements items;
    for (const Variable* parameter : whole.parameters) stored_.forget(*parameter);
    for (const auto& [reference, words] : entry_.references) stored_.add_reference(*reference, *words);
    for (const Variable* parameter : whole.parameters) {
      if (!entry_.extents.contains(parameter)) continue;
      if (is_in_memory(*parameter)) {
        items.push_back(declare_words(*parameter));
        items.push_back(stored_.store(slot(*name(*parameter)), entry_.extents.at(parameter)));
      } else {
        extents_.beside[parameter] = entry_.extents.at(parameter);
      }
    }
    items.push_back(lower(whole.body));
    whole.body = items.size() == 1 ? items[0] : sequence(std::move(items));
  }

  // Whether something other than an operator on its own name can change it.
  bool is_in_memory(const Variable& pointer) const {
    return pointer.type->is_array() || pointer.is_address_taken || set_otherwise_.contains(&pointer);
  }

  const Stmt* declare_words(const Variable& pointers) {
    return stmt(Declaration{&stored_.add_variable(pointers), Initializer{}});
  }

  std::vector<Declaration> of_static(Declaration form) {
    const Type& type = *form.variable->type;
    const auto extent_of = [&](const Expr& value) { return extents_.of(value); };
    Statements* const declarations = std::exchange(extents_.declarations, nullptr);
    std::vector<Declaration> all{form};
    if (form.initializer) all[0].initializer = stored_.with_hidden_fields(*form.initializer, type, extent_of);
    if (holds_pointers(*form.variable)) {
      all.push_back({&stored_.add_variable(*form.variable)});
      if (form.initializer) all[1].initializer = stored_.initial_words(*form.initializer, type, extent_of);
    }
    extents_.declarations = declarations;
    return all;
  }

  const Stmt* declaration(const Stmt& s, const Declaration& form) {
    const Variable& declared = *form.variable;
    const Expr* value = form.initializer ? form.initializer->value : nullptr;
    Statements items;
    if (declared.is_static()) {
      for (const Declaration& each : of_static(form)) items.push_back(stmt(each));
      return sequence(std::move(items));
    }
    if (declared.is_reference())
      return declared.type->refers_to_checked_pointer() ? reference(declared, *value) : copy(s);

    Statements after;
    if (holds_pointers(declared) && !is_in_memory(declared)) {
      const Extent given = value ? extents_.or_endless(*value) : Extent{number(0), number(0)};
      const Extent own = extents_.beside[&declared] = new_extent(*this, declared);
      after = {declare(*own.start->variable(), given.start), declare(*own.size->variable(), given.size)};
    } else {
      if (holds_pointers(declared)) after.push_back(declare_words(declared));
      if (form.initializer) store_initial_extents(name(declared), *form.initializer, after);
    }
    const bool starts_null = !form.initializer && declared.type->holds_movable();
    items = {starts_null ? stmt(Declaration{&declared,
                                            Initializer{declared.type->is_movable() ? number(0) : nullptr}})
                         : copy(s)};
    items.insert(items.end(), after.begin(), after.end());
    if (lends_a_local(declared)) must_come_back(declared, items);
    return items.size() == 1 ? items[0] : sequence(std::move(items));
  }

  void store_initial_extents(const Expr* object, const Initializer& initializer, Statements& out) {
    for (const Initializer& part : initializer.parts) {
      store_initial_extents(
          object->type->is_array() ? element(object, number(part.position)) : member(object, part.position),
          part, out);
    }
    if (!initializer.value || !stored_.has_slot(*object)) return;
    Slot place = slot(*object);
    place.finding.push_back(stored_.store(place, extents_.or_endless(*initializer.value)));
    out.push_back(block(std::move(place.finding)));
  }

  const Stmt* reference(const Variable& declared, const Expr& target) {
    const Variable& words = temporary("extents");
    Slot place{.pointer = &target, .words = stored_.spare_words(*declared.type)};
    if (target.as<Builtin>()) place = {{}, operands_of(target)[0], operands_of(target)[1]};
    if (stored_.has_slot(target)) {
      place = slot(target);
    } else {
      place.pointer = lower(place.pointer);
    }
    place.finding.insert(place.finding.end(),
                         {declare(words, place.words), declare(declared, place.pointer)});
    stored_.add_reference(declared, words);
    return sequence(std::move(place.finding));
  }

  // If it has not, something else is left with a pointer into a frame that has gone.
  void must_come_back(const Variable& pointer, Statements& items) {
    const Expr* place = name(temporary("place", types.pointer_to(pointer.type)));
    const Expr* first = name(temporary("first", pointer.type));
    const std::string failure =
        fmt::format("'{}' was moved away, and has not come back by the end of its scope", pointer.name->text);
    const Expr* test =
        run_time_check(*this, diagnostics_, binary(unary("*", place), "==", first), *pointer.name, failure);
    items.insert(items.end(), {declare(*place->variable(), unary("&", name(pointer))),
                               declare(*first->variable(), name(pointer)), stmt(Cleanup{evaluate(test)})});
  }

  // Statements

  const Stmt* rewrite_statement(const Stmt& s) override {
    if (const auto* form = s.as<Declaration>()) return declaration(s, *form);
    if (const auto* form = s.as<Return>(); form && entry_.result) {
      const Extent to{word_at(name(*entry_.result), 0), word_at(name(*entry_.result), 1)};
      return stmt(Return{{setting(to, *form->values[0], current->type->base())}});
    }
    if (!s.as<Block>()) return copy(s);
    Block form{.is_scope = s.as<Block>()->is_scope};
    Statements* const outer = std::exchange(extents_.declarations, &form.items);
    for (const Stmt* item : s.as<Block>()->items) form.items.push_back(lower(item));
    extents_.declarations = outer;
    return stmt(std::move(form));
  }

  // Expressions

  const Expr* rewrite_expression(const Expr& e) override {
    if (!current) return &e;
    const std::optional<Extent> promised = extents_.take_promise(e);
    const Expr* changed = changed_pointer(e);
    if (changed && stored_.has_slot(*changed)) return change_in_memory(e, slot(*changed), promised);
    if (const auto* form = e.as<Call>())
      return form->checks_arrays && blocks_of(*form) ? on_blocks(e, *form) : with_extents(e, *form, promised);
    if (const auto* form = e.as<Conditional>(); form && promised) {
      return expr(e.type, Conditional{lower(form->condition), setting(*promised, *form->then, e.type),
                                      setting(*promised, *form->otherwise, e.type)});
    }
    if (promised) {
      Slot place = slot(e);
      place.finding.push_back(stored_.load(place, *promised));
      return block_value(std::move(place.finding), place.pointer);
    }
    if (const auto* form = e.as<Builtin>()) return of_builtin(e, form->arguments);
    if (const auto* form = e.as<Assignment>(); form && form->op == "=") {
      const auto own = extents_.beside.find(form->target->variable());
      if (own != extents_.beside.end())
        return binary(form->target, "=", setting(own->second, *form->value, e.type));
    }
    const auto* op = e.as<Unary>();
    if (op && op->op == "&") return expr(e.type, Unary{"&", unchecked(*op->operand)});
    return op || e.as<Subscript>() ? access(e) : copy(e);
  }

  Slot slot(const Expr& pointer) {
    return stored_.slot(pointer, [&](const Expr* part) { return lower(part); });
  }

  // The pointer's value, which leaves its extent in `to` as it is worked out.
  const Expr* setting(const Extent& to, const Expr& pointer, const Type* type) {
    const Extent extent = extents_.or_endless(pointer);
    const Variable& value = temporary("pointer", type);
    return block_value(
        {declare(value, lower(&pointer)), assign(to.start, extent.start), assign(to.size, extent.size)},
        name(value));
  }

  const Expr* change_in_memory(const Expr& e, Slot place, const std::optional<Extent>& promised) {
    Statements& items = place.finding;
    const Extent extent = promised.value_or(Extent{name(temporary("start")), name(temporary("size"))});
    if (!promised)
      items.insert(items.end(), {declare(*extent.start->variable()), declare(*extent.size->variable())});
    const Expr* operation = nullptr;
    const auto* assignment = e.as<Assignment>();
    if (assignment && assignment->op == "=") {
      operation = binary(place.pointer, "=", setting(extent, *assignment->value, e.type));
    } else {
      items.push_back(stored_.load(place, extent));
      operation = assignment
                      ? expr(e.type, Assignment{assignment->op, place.pointer, lower(assignment->value)})
                  : is_move(e) ? moved(place.pointer)
                               : unary(e.as<Unary>()->op, place.pointer, e.as<Unary>()->is_postfix);
    }
    const Variable& value = temporary("pointer", e.type);
    items.insert(items.end(), {declare(value, operation), stored_.store(place, extent)});
    return block_value(std::move(items), name(value));
  }

  const Expr* access(const Expr& e) {
    const auto* op = e.as<Unary>();
    const auto* subscript = e.as<Subscript>();
    const Expr* pointer = op ? op->operand : subscript->array;
    const bool is_pointer =
        op ? op->is_checked
           : subscript->is_checked && !pointer->type->is_array() && !is_chosen_array(*pointer);
    const std::optional<Extent> extent =
        is_pointer && e.type->is_complete() ? extents_.of(*pointer) : std::nullopt;
    if (!extent) return copy(e);
    const Expr* address = cast(types.pointer_to(e.type), lower(pointer));
    if (subscript) address = expr(address->type, Binary{"+", address, lower(subscript->index)});

    const Expr* place = name(temporary("place", address->type));
    const Expr* offset = binary(word(place), "-", extent->start);
    const Expr* is_inside = binary(offset, "<", extent->size);
    if (const std::int64_t each = e.type->size(); each > 1)
      is_inside = binary(is_inside, "&&", binary(binary(extent->size, "-", offset), ">=", number(each)));
    const Expr* test = run_time_check(*this, diagnostics_, is_inside, *e.at, "out of bounds pointer access");
    return unary("*", block_value({declare(*place->variable(), address)}, after(test, place)));
  }

  // The pointer, once it is known that so many bytes from there on are inside its extent.
  const Expr* block_at(const Expr& pointer, const Expr* bytes) {
    const std::optional<Extent> extent = extents_.of(pointer);
    const auto known = integer_value(*bytes);
    const bool fits = known && pointer.type->length() >= 0 && *known >= 0 && *known <= pointer.type->size();
    if (!extent || fits) return lower(&pointer);
    const Expr* place = name(temporary("place", types.pointer_to(types.none)));
    const Expr* offset = binary(word(place), "-", extent->start);
    const Expr* is_inside = binary(binary(offset, "<=", extent->size), "&&",
                                   binary(bytes, "<=", binary(extent->size, "-", offset)));
    const Expr* test = run_time_check(*this, diagnostics_, is_inside, *pointer.at,
                                      "out of bounds access: this has fewer bytes than the call asks for");
    return block_value({declare(*place->variable(), cast(place->type, lower(&pointer)))}, after(test, place));
  }

  // Taking an address, such as that of the end of an array, is no access.
  const Expr* unchecked(const Expr& object) {
    const Expr& e = object.bare();
    return e.as<Unary>() || e.as<Subscript>() ? copy(e) : lower(&e);
  }

  const Expr* moved(const Expr* pointer) {
    const Expr* value = name(temporary("moved", pointer->type));
    const Expr* place = name(temporary("place", types.pointer_to(pointer->type)));
    return block_value({declare(*place->variable(), unary("&", pointer)),
                        declare(*value->variable(), unary("*", place)), assign(unary("*", place), number(0))},
                       value);
  }

  // Those whose names start with two underscores are how earlier passes get at extents.
  const Expr* of_builtin(const Expr& e, const Expressions& arguments) {
    if (e.at->is("__with_extent")) return arguments[0];
    if (e.at->is("__block_at")) return block_at(*arguments[0], arguments[1]);
    if (e.at->is("__stored_extent"))
      return stored_.has_slot(*arguments[0]) ? slot(*arguments[0]).words
                                             : stored_.spare_words(*arguments[0]->type);
    if (e.at->is("__extent_start") || e.at->is("__extent_size")) {
      const Extent extent = extents_.or_endless(*arguments[0]);
      return after(lower(arguments[0]), e.at->is("__extent_start") ? extent.start : extent.size);
    }
    if (is_move(e)) return moved(lower(arguments[0]));
    if (!e.at->is("reconfigure_port")) return copy(e);
    const Expr* value = name(temporary("moved", e.type));
    const Port& port = *e.type->base()->as<Port>();
    const Expr* start = runtime("__xc_start_port",
                                {unary("*", value), number(port.is_buffered), number(port.transfer_width)});
    return block_value({declare(*value->variable(), lower(arguments[0])), evaluate(start)}, value);
  }

  // Calls

  const Expr* with_extents(const Expr& e, Call form, const std::optional<Extent>& promised) {
    const auto entry = entries_.of_plain.find(form.stack_pragma ? nullptr : form.function());
    const bool is_bounded = entry != entries_.of_plain.end();
    const std::vector<Parameter>& parameters = form.signature().parameters;
    // A case of a select must stay a plain call.
    const Function* callee = form.function();
    const bool may_be_case = callee && (callee->kind != Function::Kind::plain || callee->is_select_handler);
    Statements items;
    Expressions more;
    form.callee = lower(form.callee);
    for (std::size_t i = 0; i < form.arguments.size(); ++i) {
      const Expr& given = *form.arguments[i];
      const Type& type = i < parameters.size() ? *parameters[i].type : *types.none;
      if (is_bounded && type.is_checked_pointer()) {
        const Extent extent = extents_.or_endless(given);
        more.insert(more.end(), {extent.start, extent.size});
      } else if (is_bounded && type.lends_checked_pointers()) {
        if (stored_.has_slot(given) && (given.type->is_array() || type.refers_to_checked_pointer())) {
          const Slot place = slot(given);
          items.insert(items.end(), place.finding.begin(), place.finding.end());
          more.push_back(place.words);
          form.arguments[i] = place.pointer;
          continue;
        }
        more.push_back(stored_.spare_words(type));
      }
      form.arguments[i] = type.is_array() && (!may_be_case || extents_.beside.contains(given.variable()))
                              ? as_array(given, type, items)
                              : lower(&given);
    }
    if (!is_bounded)
      return with(std::move(items), &unit.expressions.emplace_back(Expr{e.at, e.type, std::move(form)}));
    if (entry->second.result) more.push_back(room_for_extent(*this));
    if (!promised) return with(std::move(items), redirect(form, *entry->second.function, more));

    const Variable& room = temporary("extent");
    const Variable& value = temporary("pointer", e.type);
    items.push_back(declare(room, std::exchange(more.back(), name(room))));
    items.insert(items.end(), {declare(value, redirect(form, *entry->second.function, more)),
                               assign(promised->start, word_at(name(room), 0)),
                               assign(promised->size, word_at(name(room), 1))});
    return block_value(std::move(items), name(value));
  }

  const Expr* on_blocks(const Expr& e, Call form) {
    Statements items;
    const Expr*& bytes = form.arguments[2];
    if (!integer_value(*bytes)) {
      const Variable& value = temporary("bytes");
      items.push_back(declare(value, lower(std::exchange(bytes, name(value)))));
    }
    for (std::size_t i = 0; i < 2; ++i) {
      const Expr& given = *form.arguments[i];
      form.arguments[i] = i < blocks_of(form) ? block_at(given, bytes) : lower(&given);
    }
    return with(std::move(items), &unit.expressions.emplace_back(Expr{e.at, e.type, std::move(form)}));
  }

  const Expr* with(Statements items, const Expr* value) {
    return items.empty() ? value : block_value(std::move(items), value);
  }

  // An array that is made from a pointer is as long as what is left of its extent.
  const Expr* as_array(const Expr& given, const Type& array, Statements& before) {
    const bool is_pointer =
        given.type->is(Kind::pointer) && !is_chosen_array(given) && array.base()->size() > 0;
    const std::optional<Extent> extent = is_pointer ? extents_.of(given) : std::nullopt;
    const Expr* first = lower(&given);
    if (!extent) return first;
    if (!first->variable()) {
      const Variable& value = temporary("pointer", given.type);
      before.push_back(declare(value, std::exchange(first, name(value))));
    }
    const Expr* left = binary(extent->size, "-", binary(word(first), "-", extent->start));
    return slice(array.base(), first, binary(left, "/", number(array.base()->size())));
  }

  Diagnostics& diagnostics_;
  BoundedEntries entries_;
  StoredExtents stored_{*this};
  ExtentFinder extents_{*this, stored_, entries_};
  BoundedEntry entry_;                       // of this function
  std::set<const Variable*> set_otherwise_;  // by an input, by assembly or as one of several results
};

}  // namespace

void check_pointers(Program& program, Diagnostics& diagnostics) { PointerChecks(program, diagnostics).run(); }

}  // namespace toolchain::xc
