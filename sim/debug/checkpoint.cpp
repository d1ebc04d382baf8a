#include "sim/debug/checkpoint.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "isa/error.hpp"

namespace sim::debug {
namespace {

// `transfer` is send or recv. Ctrl-C may cut either short.
template <typename Transfer, typename Byte>
bool move_all(Transfer transfer, int socket, Byte* data, std::size_t size) {
  while (size > 0) {
    const ssize_t moved = transfer(socket, data, size, MSG_NOSIGNAL);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    size -= moved;
  }
  return true;
}

bool send_message(int socket, const std::string& message) {
  const std::size_t size = message.size();
  return move_all(send, socket, reinterpret_cast<const char*>(&size), sizeof size) &&
         move_all(send, socket, message.data(), size);
}

// Empty for a dismissal, or if the other end has gone.
std::string receive_message(int socket) {
  std::size_t size = 0;
  if (!move_all(recv, socket, reinterpret_cast<char*>(&size), sizeof size)) return {};
  std::string message(size, 0);
  return move_all(recv, socket, message.data(), size) ? message : "";
}

void silence_files_but(int socket, int kept) {
  const Descriptor nothing(open("/dev/null", O_RDWR));
  std::vector<int> files;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    files.push_back(std::stoi(entry.path().filename()));
  for (const int file : files) {
    if (file != socket && file != kept) dup2(nothing.get(), file);
  }
}

// A forked process leaves by `_exit`, so that nothing of the run is flushed or torn down twice.
[[noreturn]] void visit(int socket, const Checkpoint::Server& serve) try {
  for (std::string message; !(message = receive_message(socket)).empty();) {
    Exchange exchange = parse_exchange(message);
    serve(exchange);
    send_message(socket, serialise(exchange));
  }
  _exit(0);
} catch (...) {
  _exit(1);
}

[[noreturn]] void sleep_until_visited(int socket, const Checkpoint::Server& serve) {
  int status = 0;
  for (char first = 0; status == 0 && recv(socket, &first, 1, MSG_PEEK) == 1;) {
    const pid_t visitor = fork();
    if (visitor == 0) visit(socket, serve);
    if (visitor < 0 || waitpid(visitor, &status, 0) < 0) break;
  }
  _exit(0);
}

}  // namespace

Checkpoint::Checkpoint(Cycle moment, int kept, const Server& serve) : moment_(moment) {
  std::array<int, 2> ends{-1, -1};
  process_ = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? fork() : -1;
  socket_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  if (process_ < 0) isa::fail("cannot keep a checkpoint to go back to: {}", std::strerror(errno));
  if (process_ != 0) return;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);  // it ends with its socket
  silence_files_but(ends[1], kept);
  sleep_until_visited(ends[1], serve);
}

Checkpoint::~Checkpoint() {
  shutdown(socket_.get(), SHUT_RDWR);
  waitpid(process_, nullptr, 0);
}

void Checkpoint::ask(Exchange& exchange) {
  const std::string answer =
      send_message(socket_.get(), serialise(exchange)) ? receive_message(socket_.get()) : "";
  if (answer.empty()) isa::fail("the checkpoint at cycle {} has been lost", raw(moment_));
  exchange = parse_exchange(answer);
}

void Checkpoint::dismiss() { send_message(socket_.get(), ""); }

}  // namespace sim::debug
