#include "sim/core/channel_instructions.hpp"

#include "sim/core/resource_instructions.hpp"
#include "sim/core/waiting.hpp"

namespace sim {
namespace {

// One instruction's dealings with one channel end.
class ChannelAccess {
 public:
  ChannelAccess(Tile& tile, Thread& thread, ResourceId id)
      : tile_(tile), thread_(thread), id_(id), number_(number_of(id)), end_(tile.channels.ends[number_]) {}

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
    if ((end_.input.control_position(count) != 0) != control) return Outcome::illegal(id_);
    destination = tile_.channels.receive(number_, count, tile_.now);
    return Outcome::next();
  }

  Outcome check_control_token(Word expected) {
    if (!has_arrived(1)) return await(1);
    if (end_.input.token(0).value != expected) return Outcome::illegal(id_);
    return input(expected, 1, true);
  }

  Outcome test_for_control_token(Word& destination, unsigned count) {
    if (!has_arrived(count)) return await(count);
    destination = end_.input.control_position(count);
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
    return end_.input.decided_at(count) <= tile_.now;
  }
  Outcome await(unsigned count) { return pause_for_input(tile_, thread_, id_, count); }

  Tile& tile_;
  Thread& thread_;
  ResourceId id_;
  unsigned number_;
  ChannelEnd& end_;
};

bool names_channel_end(const Tile& tile, ResourceId id) {
  const std::vector<ChannelEnd>& ends = tile.channels.ends;
  return type_of(id) == ResourceType::channel_end && number_of(id) < tile.chip.channel_ends &&
         ends[number_of(id)].in_use;
}

}  // namespace

[[gnu::flatten]] Outcome execute_transfer(Tile& tile, Thread& t, const isa::Instruction& i,
                                          WaitReason resumed) {
  using enum isa::Op;
  const auto on = [&](Word resource, auto operation) {
    const ResourceId id{resource};
    if (!names_channel_end(tile, id)) return execute_resource_instruction(tile, t, i, resumed);
    const Outcome outcome = operation(ChannelAccess(tile, t, id));
    if (tile.channels.changed != 0) reconsider_channels(tile);
    return outcome;
  };
  Word& a = t.r[i.reg[0]];
  const Word b = t.r[i.reg[1]];
  switch (i.op) {
    case out: return on(a, [&](ChannelAccess end) { return end.output_word(b); });
    case outt: return on(a, [&](ChannelAccess end) { return end.output_token(b, false); });
    case outct: return on(a, [&](ChannelAccess end) { return end.output_token(b, true); });
    case outcti: return on(a, [&](ChannelAccess end) { return end.output_token(i.imm, true); });
    case in: return on(b, [&](ChannelAccess end) { return end.input(a, 4, false); });
    case int_: return on(b, [&](ChannelAccess end) { return end.input(a, 1, false); });
    case inct: return on(b, [&](ChannelAccess end) { return end.input(a, 1, true); });
    case chkct: return on(a, [&](ChannelAccess end) { return end.check_control_token(b); });
    case chkcti: return on(a, [&](ChannelAccess end) { return end.check_control_token(i.imm); });
    case testct: return on(b, [&](ChannelAccess end) { return end.test_for_control_token(a, 1); });
    default: return on(b, [&](ChannelAccess end) { return end.test_for_control_token(a, 4); });
  }
}

Outcome set_up_channel_end(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  using enum isa::Op;
  ChannelEnd& end = tile.channels.ends[number_of(id)];
  Word& a = t.r[i.reg[0]];
  const Word b = t.r[i.reg[1]];
  switch (i.op) {
    case setd: {
      // A packet goes to one place.
      const ResourceType type = type_of(ResourceId{b});
      const bool addressable = type == ResourceType::channel_end || type == ResourceType::configuration;
      if (!addressable || end.route != ChannelEnd::Route::closed) return Outcome::illegal(id);
      end.destination = ResourceId{b};
      break;
    }
    case getd: a = raw(end.destination); break;
    case testlcl: a = tile.channels.is_local(end.destination); break;
    case setn: end.network = b; break;
    case getn: a = end.network; break;
    default: return Outcome::illegal(id);
  }
  return Outcome::next();
}

}  // namespace sim
