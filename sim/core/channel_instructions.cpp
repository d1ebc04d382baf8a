#include "sim/core/channel_instructions.hpp"

#include <optional>

#include "sim/core/waiting.hpp"

namespace sim {
namespace {

// One instruction's dealings with one channel end.
class ChannelAccess {
 public:
  ChannelAccess(Tile& tile, Thread& thread, ResourceId id)
      : tile_(tile), thread_(thread), id_(id), number_(number_of(id)), end_(tile.channels.ends[number_]) {}

  ChannelEnd& end() { return end_; }

  Outcome output_word(Word value) {
    const Outcome outcome = make_room(4);
    if (outcome.completed()) tile_.channels.send_word(number_, value, tile_.now);
    return outcome;
  }

  Outcome output_token(Word value, bool control) {
    const Token token{static_cast<std::uint8_t>(value), control};
    if (control && token.value >= Token::first_hardware)
      return Outcome::trap(Exception::link_error, raw(id_));
    const Outcome outcome = make_room(1);
    if (outcome.completed()) tile_.channels.send(number_, token, tile_.now);
    return outcome;
  }

  Outcome input(Word& destination, unsigned count, bool control) {
    if (!has_arrived(count)) return await(count);
    if ((control_position(count) != 0) != control) return Outcome::illegal(id_);
    destination = tile_.channels.receive(number_, count, tile_.now);
    return Outcome::next();
  }

  Outcome check_control_token(Word expected) {
    if (!has_arrived(1)) return await(1);
    if (end_.input.front().token.value != expected) return Outcome::illegal(id_);
    return input(expected, 1, true);
  }

  Outcome test_for_control_token(Word& destination, unsigned count) {
    if (!has_arrived(count)) return await(count);
    destination = control_position(count);
    return Outcome::next();
  }

  // A packet goes to one place.
  Outcome set_destination(ResourceId destination) {
    const ResourceType type = type_of(destination);
    const bool addressable = type == ResourceType::channel_end || type == ResourceType::configuration;
    if (!addressable || end_.route != ChannelEnd::Route::closed) return Outcome::illegal(id_);
    end_.destination = destination;
    return Outcome::next();
  }

 private:
  Outcome make_room(unsigned count) {
    end_.user = thread_.number;
    if (end_.destination == ResourceId{}) return Outcome::trap(Exception::link_error, raw(id_));
    if (tile_.channels.prepare_to_send(number_, count)) return Outcome::next();
    return pause(tile_, thread_, WaitReason::output, id_, count);
  }

  bool has_arrived(unsigned count) {
    end_.user = thread_.number;
    return end_.decided_at(count) <= tile_.now;
  }
  Outcome await(unsigned count) {
    return pause(tile_, thread_, count == 1 ? WaitReason::token : WaitReason::word, id_);
  }

  // Of the first control token among `count` that have arrived, from 1; or 0.
  unsigned control_position(unsigned count) const {
    for (unsigned i = 0; i < count; ++i) {
      if (end_.input[i].token.control) return i + 1;
    }
    return 0;
  }

  Tile& tile_;
  Thread& thread_;
  ResourceId id_;
  unsigned number_;
  ChannelEnd& end_;
};

Outcome execute(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  using enum isa::Op;
  ChannelAccess channel(tile, t, id);
  Word& a = t.r[i.reg[0]];
  const Word b = t.r[i.reg[1]];
  switch (i.op) {
    case out: return channel.output_word(b);
    case outt: return channel.output_token(b, false);
    case outct: return channel.output_token(b, true);
    case outcti: return channel.output_token(i.imm, true);
    case in: return channel.input(a, 4, false);
    case int_: return channel.input(a, 1, false);
    case inct: return channel.input(a, 1, true);
    case chkct: return channel.check_control_token(b);
    case chkcti: return channel.check_control_token(i.imm);
    case testct: return channel.test_for_control_token(a, 1);
    case testwct: return channel.test_for_control_token(a, 4);
    case setd: return channel.set_destination(ResourceId{b});
    case getd: a = raw(channel.end().destination); break;
    case testlcl: a = tile.channels.is_local(channel.end().destination); break;
    case setn: channel.end().network = b; break;
    case getn: a = channel.end().network; break;
    default: return Outcome::illegal(id);
  }
  return Outcome::next();
}

}  // namespace

Outcome execute_channel_instruction(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  const Outcome outcome = execute(tile, t, i, id);
  if (tile.channels.changed != 0) reconsider_channels(tile);
  return outcome;
}

}  // namespace sim
