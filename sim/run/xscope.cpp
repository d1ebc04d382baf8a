#include "sim/run/xscope.hpp"

#include <unistd.h>

namespace sim {
namespace {

struct Writer {
  const char* name;
  unsigned length_register;  // the text's address is in the next one
  bool names_file;           // in r1
};

// Of older tools and of newer.
constexpr Writer writers[] = {{"xscope_syscall_data", 1, false}, {"xscope_syscall_data_write", 2, true}};

constexpr Word write_call = 6;

}  // namespace

std::vector<Address> xscope_writers(const Program& program) {
  std::vector<Address> entries;
  for (const Writer& writer : writers) {
    if (const auto entry = program.address_of(writer.name)) entries.push_back(*entry);
  }
  return entries;
}

std::optional<HostRequest> xscope_write(TileView& tile, const Notice& notice) {
  for (const auto& [name, length, names_file] : writers) {
    if (tile.program().address_of(name) != notice.pc) continue;
    tile.settle();
    const auto& r = tile.tile().threads[notice.thread].r;
    const Word file = names_file && r[1] == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO;
    return HostRequest{
        write_call, {file, r[length + 1], r[length]}, tile.memory().base(), tile.memory().bytes()};
  }
  return std::nullopt;
}

}  // namespace sim
