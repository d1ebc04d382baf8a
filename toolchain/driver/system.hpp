// What the driver needs of the host: other programs, a place for passing files, and its own whereabouts.
#pragma once

#include <exception>
#include <string>

#include "toolchain/driver/options.hpp"

namespace toolchain::driver {

// A stage failed and has already told the user why.
class Reported : public std::exception {};

// Runs a program found on the path, and throws `Reported` if it fails. `echo` first prints the command.
void run_program(const Arguments& command, bool echo);

// A folder that is removed, with all that is in it, when the object is destroyed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The folder above the one that holds this program. An installation can move, as all else is found from it.
std::string installation_folder();

// The archives in a folder, in order of name.
Arguments archives_in(const std::string& folder);

bool same_file(const std::string& one, const std::string& other);

// For "src/a.b.c" these give "src", "a.b" and "src/a.b".
std::string folder_of(const std::string& path);
std::string stem_of(const std::string& path);
std::string without_extension(const std::string& path);

}  // namespace toolchain::driver
