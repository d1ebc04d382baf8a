#include "tests/sim/engine/stream_program.hpp"

#include "tests/support/code_builder.hpp"

namespace tests {
namespace {

using enum isa::Op;
using isa::Address;
using isa::Word;

constexpr isa::Chip chip;
constexpr Address stack{0x18000};
constexpr unsigned near = 0, far = 1, word = 2, count = 3, usual = 4, step = 5, operand = 6, timer = 7,
                   scratch = 11;
constexpr unsigned ticks_a_round = 16;

void start_thread(CodeBuilder& code, CodeBuilder::Label entry) {
  code.emit(getr, {10}, raw(sim::ResourceType::thread));
  for (const unsigned r : {far, timer}) code.emit(tsetr, {10, r, r});
  code.emit(ldap, {scratch}, entry);
  code.emit(tinitpc, {10, scratch});
  code.emit(tstart, {10});
}

// operand = count-- == 0 ? usual + step : usual
void choose_operand(CodeBuilder& code) {
  code.emit(eqi, {operand, count}, 0);
  code.emit(subi, {count, count}, 1);
  code.emit(mul, {operand, operand, step});
  code.emit(add, {operand, operand, usual});
}

}  // namespace

sim::Tile stream_program(Surprise surprise, unsigned round) {
  CodeBuilder code(chip.ram_base);
  const auto echo = code.new_label(), sleeper = code.new_label(), victim = code.new_label(),
             end = code.new_label();
  for (const unsigned r : {near, far}) code.emit(getr, {r}, raw(sim::ResourceType::channel_end));
  code.emit(setd, {near, far});
  code.emit(setd, {far, near});
  code.emit(getr, {timer}, raw(sim::ResourceType::timer));
  code.emit(ldc, {scratch}, round * ticks_a_round);
  code.emit(setd, {timer, scratch});
  code.emit(setci, {timer}, 0x9);
  code.emit(ldap, {scratch}, end);
  code.emit(setv, {timer, scratch});
  start_thread(code, echo);
  if (surprise == Surprise::third_thread) start_thread(code, sleeper);
  if (surprise == Surprise::timeout) code.emit(eeu, {timer});

  const auto loop = code.mark();
  choose_operand(code);
  code.emit(out, {surprise == Surprise::other_channel_end ? operand : near, word});
  code.emit(in, {word, near});
  if (surprise == Surprise::timeout) code.emit(setsr, {}, sim::status::eeble);
  if (surprise == Surprise::timeout) code.emit(clrsr, {}, sim::status::eeble);
  if (surprise == Surprise::sp_out_of_bounds) code.emit(setsp, {operand});
  if (surprise == Surprise::store_to_code || surprise == Surprise::store_to_guard)
    code.emit(st8, {count, operand, 8});
  code.bind(victim);
  code.emit(ldc, {scratch}, 1);
  code.emit(add, {word, word, scratch});
  code.emit(bu, {}, loop);

  code.bind(echo);
  code.emit(in, {word, far});
  code.emit(out, {far, word});
  code.emit(bu, {}, echo);

  code.bind(sleeper);
  code.emit(in, {word, timer});
  code.bind(end);
  code.emit(freet);

  sim::Tile tile(chip);
  tile.memory.write(chip.ram_base, code.finish());
  tile.start(chip.ram_base);
  sim::Thread& first = tile.threads[0];
  first.stack = {.lowest_sp = stack, .guard = stack};
  first.r[isa::reg_sp] = raw(stack);
  first.r[count] = round;

  const auto choose_between = [&](Word normally, Word once) {
    first.r[usual] = normally;
    first.r[step] = once - normally;
  };
  if (surprise == Surprise::store_to_code) choose_between(raw(stack + 8), raw(code.address_of(victim)));
  if (surprise == Surprise::store_to_guard) choose_between(raw(stack + 8), raw(stack));
  if (surprise == Surprise::sp_out_of_bounds) choose_between(raw(stack), raw(stack - 4));
  if (surprise == Surprise::other_channel_end)
    choose_between(raw(tile.channels.id_of(0)), raw(tile.channels.id_of(1)));
  return tile;
}

}  // namespace tests
