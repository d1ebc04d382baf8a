#include "toolchain/xc/sema/uses.hpp"

#include <algorithm>
#include <utility>

#include "toolchain/xc/sema/fixed_arguments.hpp"
#include "toolchain/xc/sema/summary.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;
using Mode = Access::Kind;

struct Findings {
  const Unit& unit;
  Unroller unroller{unit};
  Plans plans;
  FileUses code;
  bool is_in_heading = false;
  std::map<int, const Token*> lone_ends;  // the channels that only one thread uses, and where

  void note_ends(const Channel& channel, const std::vector<const Token*>& ends) {
    if (ends.size() == 1) lone_ends.emplace(channel.first, ends[0]);
  }
};

Mode mode_of(const Type& type, bool is_change) {
  if (type.element().is_const || type.holds(Kind::tileref)) return Mode::read;
  return type.holds_resources() ? Mode::hold : is_change ? Mode::write : Mode::read;
}

// The threads of a par in an `unsafe` block may share these.
constexpr auto is_local_data = [](const auto& entry) {
  return !entry.second.object.variable->is_static() && entry.second.mode != Mode::hold;
};

// The name that a message should point at.
const Token* start_of(const Expr& e) {
  const bool is_part = e.as<Group>() || e.as<Member>() || e.as<Subscript>() || e.as<Reinterpretation>();
  return is_part ? start_of(*operands_of(e)[0]) : e.at;
}

class Walker {
 public:
  Walker(Findings& findings, const Bindings& bindings, bool may_place)
      : findings_(findings), bindings_(bindings), objects_(bindings), may_place_(may_place) {}

  Uses uses_of(const Stmt& code) {
    statement(code);
    return std::move(uses_);
  }

 private:
  void statement(const Stmt& s) {
    if (s.as<Par>()) return par(s);
    if (const auto* choice = s.as<If>()) return arms(*choice);
    if (const auto* declaration = s.as<Declaration>(); declaration && declaration->variable->is_reference()) {
      return find(*declaration->variable->initializer->value);
    }
    if (const auto* choice = s.as<Select>()) {
      if (!uses_.select) uses_.select = s.at;
      for (const Select::Case& option : choice->cases) heading(option);
    }
    const Expressions changed = targets_of(s);
    const Parts parts = parts_of(s);
    for (const Expr* e : parts.expressions) {
      expression(*e, std::find(changed.begin(), changed.end(), e) != changed.end());
    }
    for (const Stmt* inner : parts.statements) statement(*inner);
  }

  void heading(const Select::Case& option) {
    if (std::exchange(findings_.is_in_heading, true)) return;
    Walker walker(findings_, bindings_, false);
    if (option.guard) walker.expression(*option.guard);
    if (option.resource()) {
      walker.find(*option.resource());
    } else {
      for (const Expr* argument : option.action->as<Evaluation>()->expression->as<Call>()->arguments)
        walker.find(*argument);
    }
    findings_.code.headings.emplace_back(option.at, std::move(walker.uses_));
    findings_.is_in_heading = false;
  }

  // `if (i > 0) f(c[i - 1])` takes nothing in the copy of a replicated par where i is 0.
  void arms(const If& choice) {
    for (const If::Arm& arm : live_arms(choice, bindings_)) {
      if (arm.condition) expression(*arm.condition);
      statement(*arm.body);
    }
  }

  void expression(const Expr& whole, bool is_change = false) {
    const Expr& e = whole.bare();
    const auto* unary = e.as<Unary>();
    if (e.type->interface() && (e.as<Cast>() || e.as<Assignment>()) && take_role(operands_of(e), *e.type))
      return;
    if (e.is_lvalue && !e.as<CompoundLiteral>()) {
      touch(objects_.named_by(e), e, mode_of(*e.type, is_change));
      find(e);
    } else if (const auto* assignment = e.as<Assignment>()) {
      expression(*assignment->target, true);
      expression(*assignment->value);
    } else if (unary && unary->op == "&") {
      find(*unary->operand);
    } else if (unary) {
      expression(*unary->operand, unary->op == "++" || unary->op == "--");
    } else if (is_move(e)) {
      expression(*e.as<Builtin>()->arguments[0], true);
    } else if (const auto* call = e.as<Call>()) {
      make_call(*call, *e.at);
    } else if (const auto* block = e.as<StatementExpression>()) {
      statement(*block->block);
    } else if (!e.as<IsNull>() && !e.as<Bound>()) {
      for (const Expr* operand : operands_of(e)) expression(*operand);
    }
  }

  // What it takes to find where an lvalue is.
  void find(const Expr& lvalue) {
    const Expr& e = lvalue.bare();
    const Expressions operands = operands_of(e);
    if (!e.is_lvalue) return expression(e);
    for (const Expr* operand : operands) {
      const bool is_whole = e.as<Member>() || e.as<Reinterpretation>() || operand->type->is_array();
      is_whole ? find(*operand) : expression(*operand);
    }
  }

  void touch(const Objects& objects, const Expr& e, Mode mode, ParameterOf passed_to = {}) {
    for (const Object& object : objects) {
      if (object.variable->type->holds(Kind::chan)) {
        for (const Channel& channel : channels_in(object, start_of(e))) uses_.add(channel, {start_of(e)});
      } else if (!object.variable->type->is_connection() && !object.variable->constant &&
                 !object.variable->is_index) {
        uses_.add({object, start_of(e), mode, passed_to});
      }
    }
  }

  // If the last of the values is an `interface` that is taken as one of its ends, notes which.
  bool take_role(const Expressions& values, const Type& end) {
    if (values.empty() || !values.back()->type->is_connection() || end.is_connection()) return false;
    const Expr& value = *values.back();
    find(value);
    for (const Object& object : objects_.named_by(value)) {
      for (const Channel& channel : channels_in(object, start_of(value)))
        uses_.roles.try_emplace({channel, end.element().as<InterfaceType>()->role}, start_of(value));
    }
    return true;
  }

  static std::vector<Channel> channels_in(const Object& object, const Token* at) {
    const Type* part = object.variable->type;
    std::int64_t first = 0;
    for (const std::int64_t index : object.path) {
      if (index < 0 || index >= part->length()) {
        fault(*at, "index {} is outside '{}', which has {} {}", index, object.variable->name->text,
              part->length(), part->is_connection() ? "interfaces" : "channels");
      }
      part = part->base();
      first += index * part->resource_count();
    }
    std::vector<Channel> channels;
    for (int i = 0; i < part->resource_count(); ++i) channels.emplace_back(object.variable->id, first + i);
    return channels;
  }

  void make_call(const Call& call, const Token& at) {
    const Function* callee = function_called(findings_.unit, call, bindings_);
    const std::vector<Parameter>& parameters = call.signature().parameters;
    ConcurrentCode aliases{&at, callee};
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Expr& argument = *call.arguments[i];
      const Type& parameter = i < parameters.size() ? *parameters[i].type : *argument.type;
      const bool is_pointer = parameter.is(Kind::pointer) || parameter.is_array();
      // A function that is handed to another is taken to be called by it.
      if (is_pointer && parameter.base()->is(Kind::function)) call_through(argument);
      if (take_role({&argument}, parameter.is(Kind::reference) ? *parameter.base() : parameter)) continue;
      const bool is_held =
          parameter.is_resource() && !parameter.is_unsafe_resource && !argument.type->is_unsafe_resource;
      if (!is_pointer && !parameter.is(Kind::reference) && !is_held) {
        expression(argument);
        continue;
      }
      argument.type->is(Kind::pointer) && is_pointer ? expression(argument) : find(argument);
      if (parameter.is_unsafe()) continue;
      const Objects objects = is_pointer ? objects_.reached_through(argument) : objects_.named_by(argument);
      const bool is_declared = i < parameters.size();
      const Mode mode = mode_of(parameter.is_resource() ? parameter : *parameter.base(), is_declared);
      const ParameterOf passed_to{is_declared ? callee : nullptr, i};
      touch(objects, argument, mode, passed_to);
      if (objects.size() == 1 && objects[0].is_exact && !parameter.is(Kind::pointer)) {
        aliases.branches.emplace_back().add({objects[0], start_of(argument), mode, passed_to});
      }
    }
    if (!callee) {
      call_through(*call.callee);
      return expression(*call.callee);
    }
    if (!callee->attributes.instruction.empty()) return;
    uses_.calls.try_emplace(callee->c_name(), callee, &at);
    if (aliases.branches.empty() || callee->name->file->is_system) return;
    aliases.branches.emplace_back().calls.try_emplace(callee->c_name(), callee, &at);
    findings_.code.groups.push_back(std::move(aliases));
  }

  void call_through(const Expr& pointer) {
    for (const Function* function : objects_.functions_behind(pointer))
      uses_.calls.try_emplace(function->c_name(), function, start_of(pointer));
  }

  // The first thread to use a channel gets one end, and the second the other.
  void par(const Stmt& s) {
    const int first_inner_id = s.as<Par>()->first_inner_id;
    std::vector<Thread> threads = findings_.unroller.threads_of(s, bindings_, may_place_);
    std::map<Channel, std::vector<const Token*>> channels;
    ConcurrentCode group{s.at};
    std::map<std::pair<Channel, Role>, const Token*> roles;
    for (Thread& thread : threads) {
      Uses uses = Walker(findings_, thread.bindings, false).uses_of(*thread.body);
      std::erase_if(uses.variables, [&](const auto& entry) {
        const Variable& variable = *entry.second.object.variable;
        return !variable.is_static() && variable.id >= first_inner_id;
      });
      if (thread.tile) refuse_foreign_parts(uses, *thread.tile);
      for (const auto& [channel, places] : uses.channels) {
        if (channel.first >= first_inner_id) {
          findings_.note_ends(channel, places);
          continue;
        }
        std::vector<const Token*>& taken = channels[channel];
        thread.ends[channel] = places.size() == 2 ? End::both : taken.empty() ? End::first : End::second;
        taken.insert(taken.end(), places.begin(), places.end());
        if (taken.size() > 2) refuse_third_thread(*s.at, channel, taken);
      }
      for (const auto& [end, place] : uses.roles) {
        if (end.first.first >= first_inner_id) continue;
        thread.roles.insert(end);
        if (!roles.emplace(end, place).second) refuse_second_thread(*s.at, end.second, *roles[end], *place);
      }
      uses_.variables.insert(uses.variables.begin(), uses.variables.end());
      uses_.calls.insert(uses.calls.begin(), uses.calls.end());
      if (!uses_.select && &thread == &threads.front()) uses_.select = uses.select;
      if (s.as<Par>()->is_unsafe) std::erase_if(uses.variables, is_local_data);
      group.branches.push_back(std::move(uses));
    }
    for (const auto& [channel, places] : channels) uses_.add(channel, places);
    uses_.roles.insert(roles.begin(), roles.end());
    findings_.plans[{&s, bindings_}] = std::move(threads);
    findings_.code.groups.push_back(std::move(group));
  }

  // The mapper knows the tile of each variable, but not of the parts of one that is spread over several.
  static void refuse_foreign_parts(const Uses& uses, int tile) {
    for (const auto& [identity, use] : uses.variables) {
      std::set<int> tiles;
      if (const Initializer* part = initializer_of(use.object)) collect_tiles(*part, tiles);
      if (tiles.size() != 1 || tiles.contains(tile) || use.object.variable->tile) continue;
      fault(*use.at, "this part of '{}' belongs to tile[{}], but the thread is on tile[{}]",
            use.object.variable->name->text, *tiles.begin(), tile);
    }
  }

  [[noreturn]] static void refuse_second_thread(const Token& par, Role role, const Token& first,
                                                const Token& second) {
    throw Fault{
        par.place(),
        fmt::format(
            "'{}' has two {}s in this par, but an interface has one, which violates parallel usage rules",
            first.text, role == Role::client ? "client" : "server"),
        {{first.place(), "one thread uses it here"}, {second.place(), "and another here"}}};
  }

  [[noreturn]] void refuse_third_thread(const Token& par, const Channel& channel,
                                        const std::vector<const Token*>& places) const {
    const std::string_view name = findings_.unit.variables[channel.first].name->text;
    throw Fault{par.place(),
                fmt::format("'{}' is used in more than two threads of this par, but a channel has two ends, "
                            "which violates parallel usage rules",
                            name),
                {{places[0]->place(), "one thread uses it here"},
                 {places[1]->place(), "a second here"},
                 {places[2]->place(), "and a third here"}}};
  }

  Findings& findings_;
  const Bindings& bindings_;
  ObjectFinder objects_;
  bool may_place_;
  Uses uses_;
};

void warn_of_missing_servers(const Uses& uses, Diagnostics& diagnostics) {
  std::set<int> reported;
  for (const auto& [end, place] : uses.roles) {
    if (!uses.roles.contains({end.first, Role::server}) && reported.insert(end.first.first).second)
      diagnostics.warning(place->place(), fmt::format("no thread serves '{}'", place->text));
  }
}

}  // namespace

Analysis analyse(const Unit& unit, Diagnostics& diagnostics) {
  Findings findings{unit};
  auto& functions = findings.code.functions;
  const Bindings none;
  for (const Function& function : unit.functions) {
    if (!function.body || (function.is_local() && !function.is_used && function.name->file->is_system))
      continue;
    functions.emplace_back(&function,
                           Walker(findings, none, &function == unit.tiled_main).uses_of(*function.body));
    for (const auto& [channel, places] : functions.back().second.channels)
      findings.note_ends(channel, places);
    warn_of_missing_servers(functions.back().second, diagnostics);
  }
  for (const auto& [id, use] : findings.lone_ends) {
    const Variable& channel = unit.variables[id];
    diagnostics.warning(use->place(),
                        fmt::format("no other thread uses {}'{}', so nothing is at its other end",
                                    channel.type->is_array() ? "this element of " : "", channel.name->text));
  }

  return {std::move(findings.plans), summarise(findings.code)};
}

}  // namespace toolchain::xc
