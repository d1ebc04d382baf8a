#include "sim/debug/host_log.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "isa/error.hpp"

namespace sim::debug {
namespace {

using Header = std::array<isa::Word, 4>;  // result, action, address and the size of the data

// `transfer` is pread or pwrite.
template <typename Transfer, typename Data>
void move_all(Transfer transfer, int file, Data* data, std::size_t size, off_t& offset) {
  if (size != 0 && transfer(file, data, size, offset) != static_cast<ssize_t>(size)) {
    isa::fail("cannot keep the log of host calls: {}", std::strerror(errno));
  }
  offset += static_cast<off_t>(size);
}

}  // namespace

HostLog::HostLog() : file_(memfd_create("host calls", MFD_CLOEXEC)) {}

void HostLog::append(const HostReply& reply) {
  const Header header{reply.result, isa::raw(reply.action), isa::raw(reply.address),
                      static_cast<isa::Word>(reply.data.size())};
  move_all(pwrite, file_.get(), header.data(), sizeof header, offset_);
  move_all(pwrite, file_.get(), reply.data.data(), reply.data.size(), offset_);
}

HostReply HostLog::next() {
  Header header{};
  move_all(pread, file_.get(), header.data(), sizeof header, offset_);
  HostReply reply{header[0], static_cast<HostReply::Action>(header[1]), isa::Address{header[2]},
                  isa::Bytes(header[3])};
  move_all(pread, file_.get(), reply.data.data(), reply.data.size(), offset_);
  return reply;
}

}  // namespace sim::debug
