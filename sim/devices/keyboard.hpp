// The standard input, a key at a time and without waiting. A terminal is put back as it was at the end.
#pragma once

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace sim {

class Keyboard {
 public:
  Keyboard() {
    termios mode{};
    if (tcgetattr(STDIN_FILENO, &mode) != 0) return;
    saved_ = mode;
    stop_buffering();
  }
  Keyboard(const Keyboard&) = delete;
  ~Keyboard() {
    if (saved_) tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
  }

  // The keys that have been typed since the last call.
  static std::string take() {
    stop_buffering();  // a shell undoes that if the run is suspended
    pollfd input{STDIN_FILENO, POLLIN, 0};
    std::array<char, 256> keys{};
    const ssize_t count = poll(&input, 1, 0) == 1 ? read(STDIN_FILENO, keys.data(), keys.size()) : 0;
    return {keys.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

 private:
  static void stop_buffering() {
    termios mode{};
    if (tcgetattr(STDIN_FILENO, &mode) != 0 || (mode.c_lflag & (ICANON | ECHO)) == 0) return;
    mode.c_lflag &= ~(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }

  std::optional<termios> saved_;
};

}  // namespace sim
