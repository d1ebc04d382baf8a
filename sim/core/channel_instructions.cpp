#include "sim/core/channel_instructions.hpp"

#include "sim/core/port_instructions.hpp"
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
    return output(4, [&] { tile_.channels.send_word(number_, value, tile_.now); });
  }

  Outcome output_token(Word value, bool control) {
    const Token token{static_cast<std::uint8_t>(value), control};
    if (control && token.value >= Token::first_hardware) return refused(Misuse::reserved_token);
    return output(1, [&] { tile_.channels.send(number_, token, tile_.now); });
  }

  Outcome input(Word& destination, unsigned count, bool control) {
    if (!has_arrived(count)) return await(count);
    if ((end_.input.control_position(count) != 0) != control) {
      return refused(control ? Misuse::data_for_control_token : Misuse::control_token_for_data);
    }
    destination = tile_.channels.receive(number_, count, tile_.now);
    return done();
  }

  Outcome check_control_token(Word expected) {
    if (!has_arrived(1)) return await(1);
    const Token token = end_.input.token(0);
    if (token.control && token.value != expected) return refused(Misuse::wrong_control_token);
    return input(expected, 1, true);
  }

  Outcome test_for_control_token(Word& destination, unsigned count) {
    if (!has_arrived(count)) return await(count);
    destination = end_.input.control_position(count);
    return Outcome::next();
  }

 private:
  Outcome refused(Misuse misuse) { return refuse(thread_, id_, misuse); }

  // A token that is sent, or the room that one leaves, may let another thread go on.
  Outcome done() {
    if (tile_.channels.changed != 0) reconsider_channels(tile_);
    return Outcome::next();
  }

  Outcome output(unsigned count, auto send) {
    end_.user = thread_.number;
    if (end_.destination == ResourceId{}) return refused(Misuse::no_destination);
    if (!tile_.channels.prepare_to_send(number_, count))
      return pause(tile_, thread_, WaitReason::output, id_, count);
    send();
    return done();
  }

  bool has_arrived(unsigned count) {
    end_.user = thread_.number;
    return end_.input.decided_at(count) <= tile_.now;
  }
  Outcome await(unsigned count) {
    return (count == 1 ? pause_for_token : pause_for_word)(tile_, thread_, id_);
  }

  Tile& tile_;
  Thread& thread_;
  ResourceId id_;
  unsigned number_;
  ChannelEnd& end_;
};

Outcome execute_transfer(isa::Op op, Tile& tile, Thread& t, const isa::Instruction& i, WaitReason resumed) {
  using enum isa::Op;
  const auto on = [&](Word resource, Dependencies::Side side, auto operation) {
    const ResourceId id{resource};
    if (type_of(id) != ResourceType::channel_end || !tile.channels.is_in_use(number_of(id)))
      return resource_executors[raw(op)](tile, t, i, resumed);
    if (!begin_use(tile, t, id, side)) return refuse(t, id, Misuse::used_by_two_threads);
    return operation(ChannelAccess(tile, t, id));
  };
  using enum Dependencies::Side;
  Word& a = t.r[i.reg[0]];
  const Word b = t.r[i.reg[1]];
  switch (op) {
    case out: return on(a, output, [&](ChannelAccess end) { return end.output_word(b); });
    case outt: return on(a, output, [&](ChannelAccess end) { return end.output_token(b, false); });
    case outct: return on(a, output, [&](ChannelAccess end) { return end.output_token(b, true); });
    case outcti: return on(a, output, [&](ChannelAccess end) { return end.output_token(i.imm, true); });
    case in: return on(b, input, [&](ChannelAccess end) { return end.input(a, 4, false); });
    case int_: return on(b, input, [&](ChannelAccess end) { return end.input(a, 1, false); });
    case inct: return on(b, input, [&](ChannelAccess end) { return end.input(a, 1, true); });
    case chkct: return on(a, input, [&](ChannelAccess end) { return end.check_control_token(b); });
    case chkcti: return on(a, input, [&](ChannelAccess end) { return end.check_control_token(i.imm); });
    case testct: return on(b, input, [&](ChannelAccess end) { return end.test_for_control_token(a, 1); });
    default: return on(b, input, [&](ChannelAccess end) { return end.test_for_control_token(a, 4); });
  }
}

using enum isa::Op;

constexpr Executors channel_executors =
    specialise<execute_transfer, out, outt, outct, outcti, in, int_, inct, chkct, chkcti, testct>();

// `in` and `out` are as often for a port or a timer.
template <isa::Op op>
Outcome by_type(Tile& tile, Thread& t, const isa::Instruction& i, WaitReason resumed) {
  const ResourceType type = type_of(resource_operand(op, t, i));
  const Executors& executors = type == ResourceType::port          ? port_executors
                               : type == ResourceType::channel_end ? channel_executors
                                                                   : resource_executors;
  return executors[raw(op)](tile, t, i, resumed);
}

}  // namespace

Executor transfer_executor(isa::Op op) {
  return op == in ? by_type<in> : op == out ? by_type<out> : channel_executors[raw(op)];
}

Outcome set_up_channel_end(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id) {
  using enum isa::Op;
  ChannelEnd& end = tile.channels.ends[number_of(id)];
  Word& a = t.r[i.reg[0]];
  const Word b = t.r[i.reg[1]];
  switch (i.op) {
    case setd: {
      const ResourceType type = type_of(ResourceId{b});
      const bool addressable = type == ResourceType::channel_end || type == ResourceType::configuration;
      if (!addressable) return refuse(t, id, Misuse::bad_destination);
      if (end.route != ChannelEnd::Route::closed) return refuse(t, id, Misuse::destination_changed_in_packet);
      end.destination = ResourceId{b};
      break;
    }
    case getd: a = raw(end.destination); break;
    case testlcl: a = tile.channels.is_local(end.destination); break;
    case setn: end.network = b; break;
    case getn: a = end.network; break;
    case freer:
      if (const Misuse misuse = tile.channels.release(number_of(id)); misuse != Misuse::none)
        return refuse(t, id, misuse);
      tile.events.disable(id);
      break;
    default: return refuse(t, id, Misuse::no_such_operation);
  }
  return Outcome::next();
}

}  // namespace sim
