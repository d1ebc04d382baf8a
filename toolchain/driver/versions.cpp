#include "toolchain/driver/versions.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "isa/files.hpp"
#include "isa/format/xc_names.hpp"
#include "toolchain/driver/kept_source.hpp"
#include "toolchain/object/archive.hpp"
#include "toolchain/object/object_file.hpp"
#include "toolchain/object/versions.hpp"

namespace toolchain::driver {
namespace {

// Only functions of several files that call each other with ever new constants need more.
constexpr int max_compilations_of_a_file = 16;

template <typename T>
T take_first(std::deque<T>& queue) {
  const T first = queue.front();
  queue.pop_front();
  return first;
}

class VersionMaker {
 public:
  VersionMaker(const Job& job, std::vector<mapper::Input>& inputs) : job_(job) {
    for (mapper::Input& input : inputs) {
      if (!input.object && Archive::is_archive(input.name)) {
        libraries_.push_back({&input, Archive(input.name)});
        continue;
      }
      if (!input.object) input.object = read_object(isa::read_bytes(input.name), input.name);
      files_.push_back({input.name, *input.object});
    }
  }

  void run() {
    if (!any_offers_versions()) return;
    for (File& file : files_) note_definitions(file);
    do {
      while (!unread_.empty()) follow_references(*take_first(unread_));
    } while (compile_one());
  }

 private:
  // An object that is named, or a member of an archive that the program may draw in.
  struct File {
    std::string name;
    Object& object;
    xc::Callers callers;
    int compilations = 0;
  };

  struct Library {
    mapper::Input* input;
    Archive archive;
    std::map<Archive::MemberId, File*> members;
  };

  bool any_offers_versions() const {
    const auto is_offer = [](const auto& entry) { return entry.first.ends_with(isa::xc_versions_suffix); };
    return std::ranges::any_of(files_, [](const File& file) { return offers_versions(file.object); }) ||
           std::ranges::any_of(libraries_, [&](const Library& library) {
             return std::ranges::any_of(library.archive.index(), is_offer);
           });
  }

  // A function that has no general form is defined only as `f.versions`.
  void note_definitions(File& file) {
    unread_.push_back(&file);
    for (const Symbol& symbol : file.object.symbols) {
      if (symbol.definition == Symbol::Definition::none || symbol.binding == Symbol::Binding::local) continue;
      std::string_view name = symbol.name;
      if (name.ends_with(isa::xc_versions_suffix)) name.remove_suffix(isa::xc_versions_suffix.size());
      File*& definer = definers_[std::string(name)];
      if (!definer || symbol.binding != Symbol::Binding::weak) definer = &file;
    }
  }

  // The file whose definition the mapper will take.
  File* definer_of(const std::string& name) {
    if (const auto found = definers_.find(name); found != definers_.end()) return found->second;
    for (Library& library : libraries_) {
      std::optional<Archive::MemberId> id = library.archive.find(name);
      if (!id) id = library.archive.find(name + std::string(isa::xc_versions_suffix));
      if (!id) continue;
      File*& file = library.members[*id];
      if (!file) {
        const Archive::Member member = library.archive.member(*id);
        Object& object = library.input->members[*id] = read_object(member.bytes, member.name);
        unread_.push_back(file = &files_.emplace_back(File{member.name, object}));
      }
      return file;
    }
    return nullptr;
  }

  void follow_references(const File& file) {
    note_arguments(file.object, largest_);
    for (const Symbol& symbol : file.object.symbols) {
      if (symbol.definition == Symbol::Definition::none) definer_of(symbol.name);
    }
    for (const std::string& version : versions_called(file.object)) {
      const std::string function(isa::xc_general_symbol(version));
      File* definer = definer_of(function);
      if (!definer || !offers(definer->object, function) || !definer->callers.versions.insert(version).second)
        continue;
      if (std::ranges::count(outdated_, definer) == 0 && definer->compilations < max_compilations_of_a_file)
        outdated_.push_back(definer);
    }
  }

  static bool offers(const Object& object, const std::string& function) {
    const std::string offer = function + std::string(isa::xc_versions_suffix);
    return std::ranges::any_of(object.symbols, [&](const Symbol& symbol) { return symbol.name == offer; });
  }

  // A version that is new may pass a larger argument than a file has made room for.
  bool compile_one() {
    const auto is_too_small = [&](const File& file) {
      return !file.callers.largest_arguments.empty() &&
             !std::ranges::includes(arguments_for(file.object, largest_), file.callers.largest_arguments);
    };
    const auto small = outdated_.empty() ? std::ranges::find_if(files_, is_too_small) : files_.end();
    if (outdated_.empty() && small == files_.end()) return false;
    File& file = outdated_.empty() ? *small : *take_first(outdated_);
    file.callers.largest_arguments = arguments_for(file.object, largest_);
    if (++file.compilations >= max_compilations_of_a_file) file.callers.largest_arguments.clear();
    compile_again(job_, file.name, file.object, file.callers);
    unread_.push_back(&file);
    return true;
  }

  const Job& job_;
  std::deque<File> files_;
  std::deque<Library> libraries_;
  std::unordered_map<std::string, File*> definers_;  // among the objects that are named
  LargestArguments largest_;
  std::deque<File*> unread_;    // whose references have not been followed
  std::deque<File*> outdated_;  // that lack a version which is wanted
};

}  // namespace

void make_versions(const Job& job, std::vector<mapper::Input>& inputs) { VersionMaker(job, inputs).run(); }

}  // namespace toolchain::driver
