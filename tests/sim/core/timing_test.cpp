// The cycle in which each instruction issues. The expected figures are the hardware's, as docs/timing.md
// gives them.
#include <catch2/catch.hpp>
#include <functional>

#include "sim/engine/engine.hpp"
#include "tests/support/code_builder.hpp"

namespace {

using namespace sim;
using enum isa::Op;
using tests::CodeBuilder;
using Gaps = std::vector<std::uint64_t>;
using Writer = std::function<void(CodeBuilder&)>;

const isa::Chip chip;
constexpr std::uint64_t slot = 4;  // cycles between the slots of a thread, when there are at most four

// Runs some code on the reference engine, and remembers every slot.
class Bench : SlotObserver {
 public:
  CodeBuilder code{chip.ram_base};

  // Starts a thread that shares r0 and r1 with this one.
  void start_thread(CodeBuilder::Label entry) {
    code.emit(getr, {10}, raw(ResourceType::thread));
    code.emit(tsetr, {10, 0, 0});
    code.emit(tsetr, {10, 1, 1});
    code.emit(ldap, {11}, entry);
    code.emit(tinitpc, {10, 11});
    code.emit(tstart, {10});
  }
  void repeat(unsigned count, isa::Op op, std::initializer_list<unsigned> registers, unsigned size = 2) {
    while (count-- > 0) code.emit(op, registers, 0, size);
  }
  void idle(unsigned slots) { repeat(slots, addi, {9, 9}); }
  void spin() {
    code.align(4);
    code.emit(bu, {}, code.mark(), 2);
  }

  void run() {
    tile.memory.write(chip.ram_base, code.finish());
    tile.start(chip.ram_base);
    tile.threads[0].r[Context::sp] = raw(chip.ram_end() - 256);
    const auto engine = make_engine(EngineKind::reference, tile);
    engine->observe(this);
    for (const Cycle end{2000}; tile.now < end; tile.notices.clear()) engine->run(end);
  }

  Gaps cycles(unsigned thread, Slot::Kind kind, std::optional<isa::Op> op = {}) const {
    Gaps found;
    for (const Slot& s : slots_) {
      if (s.thread == thread && s.kind == kind && s.instruction.op == op.value_or(s.instruction.op)) {
        found.push_back(raw(s.cycle));
      }
    }
    return found;
  }
  std::uint64_t completed(unsigned thread, isa::Op op) const {
    return cycles(thread, Slot::Kind::instruction, op).at(0);
  }
  std::uint64_t paused(unsigned thread, isa::Op op) const {
    return cycles(thread, Slot::Kind::paused, op).at(0);
  }
  std::uint64_t last_gap(unsigned thread) const {
    const Gaps all = cycles(thread, Slot::Kind::instruction);
    return all.at(all.size() - 1) - all.at(all.size() - 2);
  }

  Tile tile{chip};

 private:
  bool on_slot(const Tile&, const Slot& s) override {
    slots_.push_back(s);
    return true;
  }

  std::vector<Slot> slots_;
};

// The fetch no-ops before each instruction that `write` emits, after short arithmetic has left pc aligned.
Gaps no_ops_before(const Writer& write) {
  Bench bench;
  bench.idle(8);
  write(bench.code);
  bench.code.emit(freet);
  bench.run();
  const Gaps issued = bench.cycles(0, Slot::Kind::instruction);
  Gaps no_ops;
  for (std::size_t i = 8; i < issued.size(); ++i) no_ops.push_back((issued[i] - issued[i - 1]) / slot - 1);
  return no_ops;
}

}  // namespace

TEST_CASE("from reset, thread 0 fetches for a slot and issues at cycle 5") {
  Bench bench;
  bench.spin();
  bench.run();
  CHECK(bench.completed(0, bu) == 5);
}

TEST_CASE("with n runnable threads, each issues every max(4, n) cycles") {
  const unsigned threads = GENERATE(range(1U, 9U));
  Bench bench;
  const auto spin = bench.code.new_label();
  for (unsigned i = 1; i < threads; ++i) bench.start_thread(spin);
  bench.code.bind(spin);
  bench.spin();
  bench.run();
  for (unsigned t = 0; t < threads; ++t) CHECK(bench.last_gap(t) == std::max(4U, threads));
}

TEST_CASE("a paused thread leaves the rotation, unless it is in fast mode") {
  const bool fast = GENERATE(false, true);
  Bench bench;
  const auto spin = bench.code.new_label();
  for (unsigned i = 0; i < 6; ++i) bench.start_thread(spin);
  if (fast) bench.code.emit(setsr, {}, status::fast);
  bench.code.emit(waiteu);
  bench.code.bind(spin);
  bench.spin();
  bench.run();
  CHECK(bench.last_gap(1) == (fast ? 7 : 6));
}

TEST_CASE("two short stores that fill a word are followed by a fetch no-op, and so is each further pair") {
  CHECK(no_ops_before([](CodeBuilder& code) {
          for (int i = 0; i < 6; ++i) code.emit(stwsp, {0});
        }) == Gaps{0, 0, 1, 0, 1, 0, 1});
}

TEST_CASE("two long instructions at 2 mod 4 have a fetch no-op between them") {
  const Gaps no_ops = no_ops_before([](CodeBuilder& code) {
    code.emit(addi, {0, 0});
    for (int i = 0; i < 2; ++i) code.emit(ldc, {0}, 0, 4);
  });
  CHECK(no_ops.at(2) == 1);
}

TEST_CASE("a call is free, and every return costs a fetch no-op") {
  CHECK(no_ops_before([](CodeBuilder& code) {
          const auto function = code.new_label(), end = code.new_label();
          code.emit(bl, {}, function, 2);
          code.emit(bu, {}, end, 2);
          code.bind(function);
          code.emit(retsp);
          code.bind(end);
        }) == Gaps{0, 0, 1, 0});
}

TEST_CASE("a branch costs a fetch no-op only when its target is long and at 2 mod 4") {
  const unsigned size = GENERATE(2, 4), padding = GENERATE(0, 1);
  const Gaps no_ops = no_ops_before([=](CodeBuilder& code) {
    const auto target = code.new_label();
    code.emit(bu, {}, target);
    if (padding != 0) code.emit(addi, {0, 0});
    code.bind(target);
    code.emit(ldc, {0}, 0, size);
  });
  CHECK(no_ops.at(1) == (size == 4 && padding != 0 ? 1 : 0));
}

TEST_CASE("a division issues again after 20 cycles, and a second thread's waits for the divider") {
  Bench bench;
  const auto divide = bench.code.new_label();
  bench.code.emit(ldc, {1}, 7);
  bench.start_thread(divide);
  bench.code.bind(divide);
  bench.code.emit(divu, {0, 0, 1});
  bench.code.emit(freet);
  bench.run();
  CHECK(bench.completed(0, divu) == bench.paused(0, divu) + 20);
  REQUIRE(bench.paused(1, divu) < bench.completed(0, divu));
  CHECK(bench.completed(1, divu) == bench.completed(0, divu) + 20);
}

TEST_CASE("an exception's handler issues in the next slot") {
  Bench bench;
  const auto handler = bench.code.new_label();
  bench.code.emit(ldap, {11}, handler);
  bench.code.emit(setkep, {11});
  bench.code.emit(ecallf, {0});
  bench.code.align(128);
  bench.code.bind(handler);
  bench.code.emit(freet);
  bench.run();
  CHECK(bench.completed(0, freet) == bench.cycles(0, Slot::Kind::trapped).at(0) + slot);
}

TEST_CASE("an event takes a slot, and another to fetch from its vector") {
  Bench bench;
  const auto handler = bench.code.new_label();
  bench.code.emit(getr, {0}, raw(ResourceType::timer));
  bench.code.emit(ldap, {11}, handler);
  bench.code.emit(setv, {0, 11});
  bench.code.emit(eeu, {0});
  bench.code.emit(setsr, {}, status::eeble);
  bench.spin();
  bench.code.bind(handler);
  bench.code.emit(freet);
  bench.run();
  CHECK(bench.cycles(0, Slot::Kind::event) == Gaps{bench.completed(0, setsr) + slot});
  CHECK(bench.completed(0, freet) == bench.completed(0, setsr) + 3 * slot);
}

TEST_CASE("a master that waits in mjoin goes on 2 cycles after the last ssync") {
  Bench bench;
  const auto slave = bench.code.new_label();
  bench.code.emit(getr, {0}, raw(ResourceType::synchroniser));
  bench.code.emit(getst, {1, 0});
  bench.code.emit(ldap, {11}, slave);
  bench.code.emit(tinitpc, {1, 11});
  bench.code.emit(msync, {0});
  bench.code.emit(mjoin, {0});
  bench.code.emit(freet);
  bench.code.bind(slave);
  bench.idle(20);
  bench.code.emit(ssync);
  bench.run();
  CHECK(bench.cycles(0, Slot::Kind::instruction, mjoin).size() == 1);
  CHECK(bench.completed(0, freet) == bench.completed(1, ssync) + 2);
}

TEST_CASE("a paused input issues again 7 cycles after a token for a lower channel end, 9 for a higher") {
  const unsigned from = GENERATE(0, 1), to = 1 - from;
  Bench bench;
  const auto receiver = bench.code.new_label();
  for (const unsigned r : {0, 1}) bench.code.emit(getr, {r}, raw(ResourceType::channel_end));
  bench.code.emit(setd, {from, to});
  bench.start_thread(receiver);
  bench.idle(20);
  bench.code.emit(outcti, {from}, Token::end);
  bench.code.emit(freet);
  bench.code.bind(receiver);
  bench.code.emit(chkcti, {to}, Token::end);
  bench.code.emit(freet);
  bench.run();
  REQUIRE(bench.paused(1, chkcti) < bench.completed(0, outcti));
  CHECK(bench.completed(1, chkcti) - bench.completed(0, outcti) == (to < from ? 7 : 9));
}

TEST_CASE("a channel end holds eight tokens, and the ninth pauses its sender") {
  Bench bench;
  bench.code.emit(getr, {0}, raw(ResourceType::channel_end));
  bench.code.emit(setd, {0, 0});
  bench.repeat(9, outt, {0, 1});
  bench.run();
  CHECK(bench.cycles(0, Slot::Kind::instruction, outt).size() == 8);
  CHECK(bench.tile.threads[0].wait.reason == WaitReason::output);
  CHECK(bench.tile.at_rest());
}

TEST_CASE("a timer counts one in four cycles, and its input waits until it is past the value") {
  Bench bench;
  bench.code.emit(getr, {0}, raw(ResourceType::timer));
  bench.code.emit(ldc, {1}, 300);
  bench.code.emit(setd, {0, 1});
  bench.code.emit(setci, {0}, 0x9);
  bench.code.emit(in, {2, 0});
  bench.code.emit(freet);
  bench.run();
  CHECK(bench.tile.threads[0].r[2] == 301);
  CHECK(bench.completed(0, in) / 4 == 301);
}
