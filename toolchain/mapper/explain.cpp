#include "toolchain/mapper/explain.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "isa/error.hpp"
#include "isa/format/cxx_names.hpp"
#include "isa/format/xc_names.hpp"
#include "toolchain/object/versions.hpp"

namespace toolchain::mapper {
namespace {

using isa::Address;
using isa::Resource;
using Reason = isa::StackNeed::Reason;

constexpr std::size_t max_lines = 20;  // of any one list

// The start and the end of a long list say enough.
std::string joined(std::vector<std::string> lines, std::string_view separator) {
  if (lines.size() > max_lines + 1) {
    const std::size_t left_out = lines.size() - max_lines;
    lines.erase(lines.begin() + max_lines / 2 + 1, lines.end() - max_lines / 2);
    lines[max_lines / 2] = fmt::format("({} more)", left_out);
  }
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : std::string(separator)) + line;
  return text;
}

// When a group has no members, the likeliest cause is a function that was given another label by mistake.
std::string mislabelled(const Analysis& analysis) {
  std::vector<std::string> suspects;
  for (const auto& [function, group] : analysis.pointers().members_of_uncalled_groups())
    suspects.push_back(
        fmt::format("{} is labelled fptrgroup(\"{}\")", analysis.symbol_map().name(function), group));
  return suspects.empty() ? ""
                          : fmt::format(" ({}, and nothing calls through that: is the label wrong?)",
                                        joined(suspects, ", "));
}

}  // namespace

std::string hint_about_locals(const Selection& selection, std::string_view name) {
  std::vector<std::string> objects;
  for (const Ref local : selection.locals_named(name)) {
    if (!selection.is_from_archive(local.member)) objects.push_back(selection.module(local.member).name);
  }
  if (objects.empty()) return "";
  return fmt::format(
      "\n  '{0}' is local to {1}; make it global: remove `static`, or add `.globl {0}` in assembly", name,
      joined(objects, " and to "));
}

std::string Explainer::problems(const std::vector<Layout::Problem>& problems) {
  std::vector<std::string> messages;
  std::set<std::string> explained;
  for (const Layout::Problem& problem : problems) {
    std::optional<MissingValue> missing;
    for_each_expression(*problem.item.fragment, [&](const Expression& expression) {
      if (!missing) missing = values_.missing_in(problem.item.member, expression);
    });
    if (!missing) {
      messages.push_back(fmt::format("{}: {}", symbol_map_.position(problem.item), problem.text));
    } else if (explained.insert(isa::source_signature(selection_.symbol(missing->symbol).name)).second) {
      messages.push_back(about(*missing, problem.item));
    }
    if (messages.size() == max_lines) break;
  }
  return joined(messages, "\n");
}

std::string Explainer::about(const MissingValue& missing, const Item& item) {
  const std::string& name = selection_.symbol(missing.symbol).name;
  const std::string position = symbol_map_.position(item);
  switch (missing.kind) {
    case MissingValue::Kind::undefined: return about_undefined(missing.symbol, position);
    case MissingValue::Kind::circular:
      return fmt::format("{}: '{}' is defined in terms of itself", position, name);
    case MissingValue::Kind::on_other_tile:
      return fmt::format("{}: '{}' is used here, but it belongs to {}", position, name,
                         values_.elsewhere.at(missing.symbol));
    case MissingValue::Kind::bound: break;
  }
  const auto function = analysis_.entry_of(missing.symbol);
  if (!function) return fmt::format("{}: '{}' is not a function, so it has no stack to size", position, name);
  return fmt::format("{}: cannot size the stack of {}: it has no bound\n{}", position,
                     name.ends_with(".job") ? name.substr(0, name.size() - 4) : isa::xc_source_name(name),
                     no_bound(*function, "  "));
}

std::string Explainer::about_undefined(Ref symbol, const std::string& position) const {
  std::string_view name = selection_.symbol(symbol).name;
  if (const auto bound = as_bound(name)) name = bound->function;
  const std::string hint = hint_about_locals(selection_, name);
  if (name == "main") return "the program has no function called main" + hint;
  for (const auto& [member, record] : selection_.records("tile_channel")) {
    const Module& module = selection_.module(member);
    for (const std::size_t end : {0, 2}) {
      if (module.symbol(module.named(*record, end)).name != name) continue;
      return fmt::format("{}: the channel end '{}' is used here, but it belongs to tile[{}]", position, name,
                         module.number(*record, end + 1));
    }
  }
  const std::string function = isa::xc_source_name(name);
  if (const Module* definer = selection_.definer(function + std::string(isa::xc_versions_suffix))) {
    const bool has_source =
        std::ranges::count(definer->object.records, xc_source_record, &Record::directive) > 0;
    return fmt::format(
        "{}: '{}' needs its 'static const' arguments as true constants, and no version of it was compiled "
        "for this call\n  {}",
        position, function,
        has_source ? "call it from XC, with at most 256 sets of constants and no recursion, and link with xcc"
                   : fmt::format("compile {} with -fkeep-source; with XCommon CMake, set APP_PCA_ENABLE",
                                 definer->name));
  }
  if (name.starts_with(function + "__task") && selection_.definer(function)) {
    return fmt::format(
        "{}: '{}' is used as a task, but its definition is not [[combinable]] or [[distributable]]", position,
        function);
  }
  return fmt::format("{}: undefined reference to '{}'{}", position, isa::source_signature(name), hint);
}

std::string Explainer::cause(Address function, const isa::StackNeed& need, std::optional<Address>& next) {
  const std::string name = symbol_map_.name(function);
  const std::string where = symbol_map_.position(need.site);
  switch (need.reason) {
    case Reason::callee: {
      next = need.callee;
      const auto& calls = analysis_.graph().routine(function).calls;
      const auto call = std::ranges::find(calls, need.site, &isa::Call::site);
      const bool indirect = call != calls.end() && !call->target;
      return fmt::format("{} {} {}{} at {}", name, indirect ? "may call" : "calls",
                         symbol_map_.name(need.callee), indirect ? " through a pointer" : "", where);
    }
    case Reason::grows:
      return fmt::format(
          "{} moves sp by an amount that is not fixed, as alloca and variable-length arrays do, at {}", name,
          where);
    case Reason::unknown_call:
      return fmt::format("{} calls through fptrgroup(\"{}\") at {}, and no function is in that group{}", name,
                         analysis_.reach(need.site).empty_group, where, mislabelled(analysis_));
    case Reason::interrupt:
      next = need.handler;
      return fmt::format("{} enables interrupts, and the handler {} would run on its stack", name,
                         symbol_map_.name(*next));
    case Reason::exception:
      next = need.exception_handler;
      return fmt::format("if {} raises an exception, the handler {} will run on its stack", name,
                         symbol_map_.name(*next));
    case Reason::too_deep:
      return fmt::format("{} is past the limit of {} nested calls", name, isa::CallGraph::max_nesting);
    default: break;
  }
  const Analysis::Declaration& given = *analysis_.declaration(function, Resource::stack_words);
  const auto missing = values_.missing_in(given.member, *given.value);
  if (missing && missing->kind == MissingValue::Kind::bound) next = analysis_.entry_of(missing->symbol);
  return fmt::format("{}.nstackwords is set at {}:{} from {}{}", name, given.file, given.line,
                     missing ? selection_.symbol(missing->symbol).name : "an expression",
                     next ? ".nstackwords" : ", which has no value");
}

// The pragma goes on the last function of the path that is the user's to edit.
std::string Explainer::remedy(const std::vector<Address>& path) const {
  const auto is_users = [&](Address function) {
    const Item* item = symbol_map_.item_at(function);
    return item != nullptr && !selection_.is_from_archive(item->member);
  };
  const auto last = std::find_if(path.rbegin(), path.rend(), is_users);
  const Address function = last == path.rend() ? path.front() : *last;
  const std::string name = symbol_map_.name(function);
  const std::string position = symbol_map_.position(function);
  const std::string file = position.substr(0, position.rfind(':'));
  const std::string action =
      file.ends_with(".S") || file.ends_with(".s")
          ? fmt::format("add `.set {}.nstackwords, N` to {}", name, file)
          : fmt::format("put `#pragma stackfunction N` before {} ({})", name, position);
  return action + ", where N is the most words that it and its callees need";
}

std::string Explainer::no_bound(Address function, std::string_view indent) {
  std::vector<std::string> lines;
  std::vector<Address> path;
  std::set<Address> seen;
  bool through_pointer = false;
  std::optional<Address> next = function;
  while (next && seen.insert(*next).second) {
    const Address current = path.emplace_back(*std::exchange(next, std::nullopt));
    std::string line = cause(current, analysis_.graph().stack(current), next);
    through_pointer |= line.find(" through a pointer ") != std::string::npos;
    if (!symbol_map_.name(current).ends_with(".job")) lines.push_back(std::move(line));
  }
  if (next) {
    lines.back() += ", which makes a cycle";
    path.erase(std::ranges::find(path, *next) + 1, path.end());
  }
  std::string text =
      fmt::format("{0}{1}\n{0}{2}", indent, joined(lines, fmt::format("\n{}", indent)), remedy(path));
  if (through_pointer) {
    text += fmt::format(
        "\n{}if the pointer cannot lead there, narrow it with `__attribute__((fptrgroup(\"name\")))`",
        indent);
  }
  return text;
}

std::string Explainer::never_converges(Address function) {
  struct Edge {
    Address from, site;
    const char* verb;
  };
  std::map<Address, Edge> reached_by;
  isa::CallGraph& graph = analysis_.graph();
  for (std::deque pending{function}; !pending.empty() && !reached_by.contains(function);
       pending.pop_front()) {
    const Address from = pending.front();
    const auto reach = [&](Address to, Address site, const char* verb) {
      if (reached_by.try_emplace(to, Edge{from, site, verb}).second) pending.push_back(to);
    };
    for (const isa::Spawn& spawn : graph.routine(from).spawns) reach(spawn.entry, spawn.site, "starts");
    for (const isa::Call& call : graph.routine(from).calls) {
      for (const isa::FunctionList list : graph.callees(call).value_or(isa::FunctionLists{})) {
        for (const Address to : list) reach(to, call.site, "calls");
      }
    }
  }
  if (!reached_by.contains(function)) return "";

  std::vector<std::string> lines;
  std::vector<Address> path;
  Address to = function;
  do {
    const Edge& edge = reached_by.at(to);
    lines.push_back(fmt::format("{} {} {} at {}", symbol_map_.name(edge.from), edge.verb,
                                symbol_map_.name(to), symbol_map_.position(edge.site)));
    path.push_back(to = edge.from);
  } while (to != function);
  std::ranges::reverse(lines);
  std::ranges::reverse(path);
  return fmt::format("cannot size the stack of {}: it would have to hold a copy of itself\n  {}\n  {}",
                     symbol_map_.name(function), joined(lines, "\n  "), remedy(path));
}

// A function that only passes its callee's use on gets no line.
std::string Explainer::uses(Address function, Resource resource, unsigned level) {
  const std::string indent(std::size_t{2} * level, ' ');
  std::set<Address> seen;
  isa::CallGraph& graph = analysis_.graph();
  while (!analysis_.declaration(function, resource) && seen.insert(function).second) {
    const auto& parts = graph.usage(function).uses[resource];
    if (parts.size() != 1 || !parts[0].function || parts[0].is_thread) break;
    function = *parts[0].function;
  }
  const std::string name = symbol_map_.name(function);
  if (const auto* given = analysis_.declaration(function, resource)) {
    const MappedSymbol* symbol = symbol_map_.symbol_before(function);
    if (symbol && isa::is_xc_frame_routine(symbol->symbol.name))
      return uses_of_tasks(symbol->symbol.name, resource, level);
    return fmt::format("\n{}{}{} is set to {} at {}:{}", indent, name, suffix_of(resource),
                       graph.peak(function, resource).value_or(0), given->file, given->line);
  }

  std::string text;
  const unsigned own = resource == Resource::threads ? 1 : 0;
  const auto& all = graph.usage(function).uses[resource];
  for (auto next = all.begin(); next != all.end();) {
    // What one line takes for itself, as an array of channels does, is counted together.
    isa::Use use = *next++;
    for (; next != all.end() && !use.function && !next->function &&
           symbol_map_.position(next->site) == symbol_map_.position(use.site);
         ++next) {
      use.count += next->count;
    }
    std::string who = use.function ? symbol_map_.name(*use.function) : name;
    // A branch of a par is named after the par, and has a line of its own.
    const bool is_branch = use.function && who.ends_with(" of " + name);
    if (use.function && !is_branch)
      who += fmt::format(", {} by {}", use.is_thread ? "started" : "called", name);
    text += fmt::format("\n{}{} in {} at {}", indent, use.count, who,
                        symbol_map_.position(is_branch ? *use.function : use.site));
    constexpr unsigned max_levels = 3;
    if (use.function && use.count > std::max(own, 1U) && level < max_levels) {
      text += uses(*use.function, resource, level + 1);
    }
  }
  return text;
}

// The routine that makes room for XC's tasks declares what they and the rest of the par take.
std::string Explainer::uses_of_tasks(const std::string& routine, Resource resource, unsigned level) {
  std::string text;
  const unsigned own = resource == Resource::threads ? 1 : 0;
  for (const MappedSymbol& part : symbol_map_.code_symbols()) {
    const std::string& symbol = part.symbol.name;
    if (!symbol.starts_with(routine + "_") || symbol.find('.') != std::string::npos) continue;
    if (symbol.starts_with(routine + "_body") || analysis_.graph().peak(part.address(), resource) > own)
      text += uses(part.address(), resource, level);
  }
  return text;
}

std::string Explainer::deepest_path(Address function) {
  const isa::StackNeed need = analysis_.graph().stack(function);
  return calls_from(function) + (need.handler ? ", interrupted by " + calls_from(*need.handler) : "") +
         (need.exception_handler ? ", and on an exception " + calls_from(*need.exception_handler) : "");
}

std::string Explainer::calls_from(Address function) {
  std::vector<std::string> steps;
  for (const Address step : analysis_.deepest_path(function)) {
    const auto* given = analysis_.declaration(step, Resource::stack_words);
    steps.push_back(fmt::format("{} {}{}", symbol_map_.name(step), analysis_.graph().stack(step).frame,
                                given ? fmt::format(" (declared at {}:{})", given->file, given->line) : ""));
  }
  return joined(steps, " > ");
}

}  // namespace toolchain::mapper
