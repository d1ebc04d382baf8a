#include "toolchain/xc/desugar/arrivals.hpp"

#include <utility>

#include "toolchain/xc/desugar/matching.hpp"
#include "toolchain/xc/desugar/messages.hpp"

namespace toolchain::xc {

const Expr* code_of(Builder& make, const Select::Case& option) {
  return make.number(code_of(*option.call()->function()->interface, *option.method()));
}

const Expr* length_of(Builder& make, const Expr* array) {
  const Expr* length = make.bound_of(array);
  if (!array->type->is_nullable) return length;
  return make.expr(length->type,
                   Conditional{make.expr(make.types.signed_int, IsNull{array}), make.number(0), length});
}

void Arrivals::add_shortcuts() {
  for (Source& source : plan_.sources) {
    if (!source.takes_at_once() || source.replicators.empty()) continue;
    source.is_whole = name(temporary("whole"));
    source.shared = name(temporary("shared"));
    const Expr*& goes_on = source.replicators[0].condition;
    goes_on = both(unary("!", source.is_whole), goes_on);
  }
}

const Stmt* Arrivals::go_to(const Target& target, const Stmt* take) {
  Statements items;
  for (std::size_t i = 0; i < target.option->replicators.size(); ++i)
    items.push_back(assign(plan_.indices[i], name(*target.option->replicators[i].index)));
  const Stmt* start = sequence({take, jump("goto", token(std::string(target.label->text)))});
  if (searched_) {
    takings_.push_back(when(binary(plan_.found, "==", number(target.rank)), block({start})));
    start = sequence({assign(plan_.found, number(target.rank)), jump("goto", searched_)});
  }
  items.push_back(start);
  return block(std::move(items));
}

const Expr* Arrivals::exists(const Source& source) {
  const bool may_be_null = source.end->type->is_nullable || source.end->type->is_unsafe_resource;
  return both(source.guard, may_be_null ? word(source.end) : nullptr);
}

Statements Arrivals::search() {
  Statements items;
  for (const Expr* each : {plan_.end, plan_.arrived, plan_.position})
    items.push_back(declare(*each->variable()));
  for (const Expr* index : plan_.indices) items.push_back(declare(*index->variable()));
  if (plan_.found) {
    items.push_back(declare(*plan_.found->variable(), number(none_found)));
    searched_ = token(unique("searched"));
  }
  for (const Source& source : plan_.sources) {
    if (source.reply) items.push_back(declare(*source.reply->variable()));
  }
  for (const Source& source : plan_.sources) {
    if (source.is_whole) items.push_back(check_whole(source));
    if (source.targets.empty()) continue;
    const Expr* end = source.end->variable() ? source.end : plan_.end;
    const Expr* held = word_at(end, source.is_client ? layout::connection_unseen : layout::connection_call);
    const Expr* position = source.replicators.empty() ? nullptr : name(*source.replicators[0].index);
    const Stmt* tests = source.is_client
                            ? try_cases(source, plan_.arrived, position, nullptr)
                            : try_cases(source, word_at(plan_.arrived, layout::call_method), position,
                                        sequence({assign(held, number(0)), assign(source.reply, number(0))}));
    const Stmt* look = block({end == plan_.end ? assign(end, word(source.end)) : nullptr,
                              when(held, block({assign(plan_.arrived, held), tests}))});
    items.push_back(block({for_each_index(source.replicators, when(exists(source), look))}));
  }
  items.insert(items.end(), plan_.searches.begin(), plan_.searches.end());
  if (searched_) items.push_back(label(searched_));
  return items;
}

const Stmt* Arrivals::check_whole(const Source& source) {
  const Expr* length = length_of(*this, source.array());
  const Expr* first = element(source.array(), number(0));
  const Expr* all_share = binary(word_at(first, layout::connection_sharers), "==", length);
  return sequence({declare(*source.is_whole->variable(), number(0)),
                   declare(*source.shared->variable(), number(0)),
                   when(length, block({assign(source.is_whole, likely(all_share)),
                                       assign(source.shared, word_at(first, layout::connection_server))}))});
}

// Runs `take` and jumps to the body, for the first case that can have `what`.
const Stmt* Arrivals::try_cases(const Source& source, const Expr* what, const Expr* position,
                                const Stmt* take) {
  Statements tests;
  for (const Target& target : source.targets) {
    const Stmt* go = go_to(target, take);
    if (!source.is_one_case)
      go = when_case_takes(*this, *target.option, position ? plan_.end : nullptr, position, go);
    tests.push_back(when(binary(what, source.is_client ? "&" : "==", code_of(*this, *target.option)), go));
  }
  return block(std::move(tests));
}

// A connection has no channel end if nothing could be sent to it.
void Arrivals::listen(const Source& source, Select& select) {
  const Token* outer = std::exchange(at, source.at);
  const Expr* channel =
      word_at(source.end, source.is_client ? layout::connection_client : layout::connection_server);
  const Stmt* again = jump("goto", select.again);
  Select::Case option{.at = at, .replicators = source.replicators, .guard = both(exists(source), channel)};
  if (source.takes_at_once()) {
    // The first message from another tile is no address, and so is not a multiple of 4.
    const Expr* is_local = likely(unary("!", binary(plan_.arrived, "<<", number(30))));
    option = receiving(option, source, channel,
                       {when(is_local, offer_call(source, true)),
                        evaluate(runtime("__xc_hold", {plan_.arrived, source.end})), again});
  } else {
    option.action =
        handler(source.is_client ? "__xc_receive_notification" : "__xc_receive_call", channel, source.end);
    option.body = again;
  }
  select.cases.push_back(std::move(option));
  if (source.is_whole) {
    select.cases.push_back(receiving(
        {.at = at, .guard = source.is_whole}, source, source.shared,
        {offer_call(source, false), evaluate(runtime("__xc_hold", {plan_.arrived, plan_.end})), again}));
  }
  at = outer;
}

// Tries the cases on a call from this tile that has just arrived. A channel end may be shared with ends that
// this select does not have. And the connection's index is only a guess, since the server may have a part of
// an array.
const Stmt* Arrivals::offer_call(const Source& source, bool may_be_anothers) {
  const Expr* method = word_at(plan_.arrived, layout::call_method);
  const Expr* end = word_at(plan_.arrived, layout::call_connection);
  if (source.replicators.empty()) {
    return when(likely(binary(word(source.end), "==", end)),
                block({source.end->variable() ? nullptr : assign(plan_.end, end),
                       try_cases(source, method, nullptr, nullptr)}));
  }
  const Expr* code = name(temporary("method"));
  const Expr* is_in_array = both(binary(plan_.position, "<", bound_of(source.array())),
                                 binary(word(element(source.array(), plan_.position)), "==", plan_.end));
  return block({declare(*code->variable(), method), assign(plan_.end, end),
                assign(plan_.position, word_at(plan_.end, layout::connection_index)),
                when(may_be_anothers ? likely(is_in_array) : nullptr,
                     try_cases(source, code, plan_.position, nullptr))});
}

// The case, with the input of a call's first message. If it has just one channel end, that is read only once.
Select::Case Arrivals::receiving(Select::Case option, const Source& source, const Expr* channel,
                                 Statements then) {
  const Expr* resource = binary(source.reply, "=", channel);
  if (source.replicators.empty()) option.guard = both(exists(source), std::exchange(resource, source.reply));
  option.action = stmt(Transfer{.resource = resource, .value = plan_.arrived, .type = plan_.arrived->type});
  then.insert(then.begin(), assembly("chkct res[%0], 1", {}, {reading(source.reply)}, {"memory"}));
  option.body = block(std::move(then));
  return option;
}

const Stmt* Arrivals::handler(const std::string& symbol, const Expr* channel, const Expr* end) {
  const Expr* receive = runtime(symbol, {cast(types.add({ChanEnd{}}), channel), end});
  receive->as<Call>()->function()->is_select_handler = true;
  return evaluate(receive);
}

}  // namespace toolchain::xc
