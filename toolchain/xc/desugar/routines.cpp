#include "toolchain/xc/desugar/routines.hpp"

#include "toolchain/xc/desugar/passes.hpp"

namespace toolchain::xc {

// The frame, from sp up: the word that a callee may use, r4, and each child's stack. A stack of n words
// takes n + 1, since its thread may use the word that its sp points at. Each sp is then rounded to the
// stack's alignment.
std::string par_routine(const std::string& name, const std::vector<std::string>& entries,
                        unsigned alignment) {
  const unsigned words = alignment / 4;
  std::string text = fmt::format(".pushsection .text\n.cc_top {0}.function, {0}\n.set {0}.top0, 1\n", name);
  std::string starts;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    text += fmt::format(".set {0}.top{1}, ({0}.top{2} + {3}.nstackwords + 1) $A {4}\n", name, i, i - 1,
                        entries[i], words);
    starts += fmt::format(
        "getst r1, res[r4]\nldap r11, {2}\ninit t[r1]:pc, r11\nldap r11, {0}.done\ninit t[r1]:lr, r11\n"
        "ldaw r11, sp[{0}.top{1}]\ninit t[r1]:sp, r11\nset t[r1]:r0, r0\n",
        name, i, entries[i]);
  }
  return text +
         fmt::format(
             ".set {0}.frame, ({0}.top{1} + 1) $A {4}\n.align 4\n.type {0}, @function\n{0}:\n.cfi_startproc\n"
             "entsp {0}.frame\n.cfi_def_cfa_offset 4 * {0}.frame\n.cfi_offset 15, 0\n"
             "stw r4, sp[1]\n.cfi_rel_offset 4, 4\ngetr r4, 3\n{2}msync res[r4]\nbl {3}\nmjoin res[r4]\n"
             "freer res[r4]\nldw r4, sp[1]\nretsp {0}.frame\n.cfi_endproc\n.size {0}, . - {0}\n"
             ".type {0}.done, @function\n{0}.done:\n.cfi_startproc\n.cfi_undefined 15\nssync\n.cfi_endproc\n"
             ".size {0}.done, . - {0}.done\n.cc_bottom {0}.function\n.popsection",
             name, entries.size() - 1, starts, entries[0], words);
}

// The routine of a `Frame`, which is given the shared variables in r0 and the records in r1. The rooms lie
// above the two words that a callee may use, and each has an even size, to keep the stack's alignment.
std::string frame_routine(const std::string& name, const Frame& frame, const std::string& body,
                          const std::vector<std::string>& entries) {
  std::string sizes = fmt::format(".set {}.base0, 2\n", name);
  std::string records;
  std::string threads = body + ".maxthreads";
  std::string ends = body + ".maxchanends";
  std::string timers = body + ".maxtimers";
  std::string borrowed = "0";
  for (std::size_t i = 0; i < frame.rooms.size(); ++i) {
    const Frame::Room& room = frame.rooms[i];
    const std::string words =
        room.task ? fmt::format("({}.nstackwords $M __xc_end_task.nstackwords) + 2", entries[i]) : room.words;
    sizes += fmt::format(".set {0}.words{1}, ({2}) $A 2\n.set {0}.base{3}, {0}.base{1} + {0}.words{1}\n",
                         name, i, words, i + 1);
    if (i > 0) records += fmt::format("ldc r2, {}\nadd r1, r1, r2\n", frame.records->type->base()->size());
    records +=
        fmt::format("ldaw r2, sp[{0}.base{1}]\nstw r2, r1[{2}]\nldc r2, {0}.words{1}\nstw r2, r1[{3}]\n",
                    name, i, +layout::task_stack, +layout::task_stack_words);
    if (!room.task) continue;
    records +=
        fmt::format("ldap r11, {}\nldc r2, {}\nstw r11, r1[r2]\nldc r2, {}\nstw r0, r1[r2]\n{}\n", entries[i],
                    +layout::task_entry, +layout::task_argument, private_address_directive(entries[i]));
    threads += fmt::format(" + {}.maxthreads - 1", entries[i]);
    ends += fmt::format(" + {}.maxchanends", entries[i]);
    timers += " + " + (frame.takes_turns ? room.kept_timers : entries[i] + ".maxtimers");
    if (frame.takes_turns) borrowed += fmt::format(" $M ({}.maxtimers - {})", entries[i], room.kept_timers);
  }
  // The mapper cannot see that the tasks run, so it is told what they take.
  if (frame.rooms[0].task) {
    sizes +=
        fmt::format(".set {0}.maxthreads, {1}\n.set {0}.maxchanends, {2}\n.set {0}.maxtimers, {3} + ({4})\n",
                    name, threads, ends, timers, borrowed);
  }
  return fmt::format(
      ".pushsection .text\n.cc_top {0}.function, {0}\n{1}.align 4\n.type {0}, "
      "@function\n{0}:\n.cfi_startproc\n"
      "entsp {0}.base{2}\n.cfi_def_cfa_offset 4 * {0}.base{2}\n.cfi_offset 15, 0\n{3}bl {4}\n"
      "retsp {0}.base{2}\n.cfi_endproc\n.size {0}, . - {0}\n.cc_bottom {0}.function\n.popsection",
      name, sizes, frame.rooms.size(), records, body);
}

}  // namespace toolchain::xc
