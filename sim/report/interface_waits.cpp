#include "sim/report/interface_waits.hpp"

#include <fmt/core.h>

#include <cctype>
#include <vector>

#include "isa/format/xc_records.hpp"
#include "sim/report/waiting.hpp"

namespace sim {
namespace {

using namespace isa::xc_records;

// A record that the program has overwritten could hold anything.
constexpr unsigned most_tasks = 1024, longest_names = 8192;

Word field(const Memory& memory, Word record, unsigned index) {
  Word value = 0;
  return record != 0 && memory.load(Address{record + 4 * index}, value) ? value : 0;
}

// Those of the variable, the server, and each function.
std::vector<std::string> names_of(const Memory& memory, Word connection) {
  const Word text = field(memory, connection, connection_names);
  std::vector<std::string> names(1);
  char c = 0;
  for (Word i = 0; text != 0 && i < longest_names && memory.load(Address{text + i}, c) && c != 0; ++i) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != '$' && c != ' ') return {};
    c == ' ' ? names.push_back("") : names.back().push_back(c);
  }
  return names;
}

// "`i2c.write` to be served by `i2c_master`"
std::optional<std::string> describe_call(const Memory& memory, Word call) {
  const std::vector<std::string> names = names_of(memory, field(memory, call, call_connection));
  const std::size_t method = field(memory, call, call_method);
  if (method == 0 || method + 1 >= names.size()) return std::nullopt;
  return fmt::format("`{}.{}` to be served{}", names[0], names[method + 1],
                     names[1].empty() ? "" : fmt::format(" by `{}`", names[1]));
}

std::string describe_group(const Memory& memory, Word group) {
  std::vector<std::string> waits;
  Word task = field(memory, group, group_tasks);
  for (unsigned count = 0; task != 0 && count < most_tasks; ++count, task = field(memory, task, task_next)) {
    if (const auto call = describe_call(memory, field(memory, task, task_awaited_word)))
      waits.push_back("for " + *call);
  }
  return "runs combined tasks, which wait " +
         (waits.empty() ? "in their selects" : prose_list(waits, " and "));
}

}  // namespace

std::optional<std::string> interface_at(const TileView& view, ResourceId channel_end) {
  const Memory& memory = view.memory();
  if (!view.program().address_of("__xc_connect")) return std::nullopt;
  for (Word record = raw(memory.base()); record < raw(memory.end()); record += 4) {
    if (field(memory, record, connection_server) != raw(channel_end) &&
        field(memory, record, connection_client) != raw(channel_end))
      continue;
    if (const std::vector<std::string> names = names_of(memory, record); names.size() > 2) return names[0];
  }
  return std::nullopt;
}

// The runtime keeps the record in r1 while it waits.
std::optional<std::string> describe_interface_wait(const TileView& view, unsigned thread) {
  if (thread >= max_threads) return std::nullopt;
  const Wait& wait = view.tile().threads[thread].wait;
  const Word record = view.tile().threads[thread].r[1];
  const std::string function = view.program().function_name(wait.pc);
  if (wait.reason == WaitReason::event && (function == "__xc_wait" || function == "__xc_enabled"))
    return describe_group(view.memory(), record);
  if ((wait.reason != WaitReason::token && wait.reason != WaitReason::word) ||
      field(view.memory(), record, call_caller) != raw(wait.resource) || !function.starts_with("__xc_call"))
    return std::nullopt;
  const std::optional<std::string> call = describe_call(view.memory(), record);
  return call ? std::optional("waits for " + *call) : call;
}

std::string describe_state(const TileView& view, unsigned thread) {
  const std::optional<std::string> text = describe_interface_wait(view, thread);
  return text ? *text : describe_state(view.tile(), thread);
}

}  // namespace sim
