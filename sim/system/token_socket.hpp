// The TLM-2.0 protocol of one direction of a link. Tokens go forward and credits come back, each in one
// call of `nb_transport` that completes at once. The sender starts with a credit for each place in the
// receiver's buffer, so nothing is refused.
//
// The payload says when it takes effect, and the call's delay is not used. To make an `sc_time` of each delay
// would cost more than the rest of the call.
#pragma once

#include <functional>
#include <tlm>

#include "sim/system/agenda.hpp"
#include "sim/system/routed_token.hpp"

namespace sim {

struct TokenPayload {
  const Burst& burst;  // in a credit, only its size counts
  Time at;             // the receiver of tokens changes it to the time from which the next may come
};

struct TokenProtocol {
  using tlm_payload_type = TokenPayload;
  using tlm_phase_type = tlm::tlm_phase;
};

inline constexpr unsigned token_bits = 9;

class TokenOutput : public tlm::tlm_initiator_socket<token_bits, TokenProtocol>,
                    private tlm::tlm_bw_transport_if<TokenProtocol> {
 public:
  using OnCredit = std::function<void(unsigned credits, Time)>;

  explicit TokenOutput(OnCredit on_credit)
      : tlm_initiator_socket(sc_core::sc_gen_unique_name("output")), on_credit_(std::move(on_credit)) {
    bind(static_cast<tlm_bw_transport_if&>(*this));
  }

  // Gives the time from which the next token may be sent.
  Time send(const Burst& burst, Time at) {
    TokenPayload payload{burst, at};
    (*this)->nb_transport_fw(payload, phase_, no_delay_);
    return payload.at;
  }

 private:
  tlm::tlm_sync_enum nb_transport_bw(TokenPayload& credit, tlm::tlm_phase&, sc_core::sc_time&) override {
    on_credit_(credit.burst.size, credit.at);
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}

  OnCredit on_credit_;
  tlm::tlm_phase phase_ = tlm::BEGIN_REQ;
  sc_core::sc_time no_delay_;
};

class TokenInput : public tlm::tlm_target_socket<token_bits, TokenProtocol>,
                   private tlm::tlm_fw_transport_if<TokenProtocol> {
 public:
  // Gives the time from which the next token may come.
  using OnToken = std::function<Time(const Burst&, Time)>;

  explicit TokenInput(OnToken on_token)
      : tlm_target_socket(sc_core::sc_gen_unique_name("input")), on_token_(std::move(on_token)) {
    bind(static_cast<tlm_fw_transport_if&>(*this));
  }

  void give_credit(Time at, unsigned credits = 1) {
    Burst burst;
    burst.size = credits;
    TokenPayload credit{burst, at};
    (*this)->nb_transport_bw(credit, phase_, no_delay_);
  }

 private:
  void b_transport(TokenPayload& payload, sc_core::sc_time&) override {
    payload.at = on_token_(payload.burst, payload.at);
  }
  tlm::tlm_sync_enum nb_transport_fw(TokenPayload& payload, tlm::tlm_phase&,
                                     sc_core::sc_time& delay) override {
    TokenInput::b_transport(payload, delay);
    return tlm::TLM_COMPLETED;
  }
  bool get_direct_mem_ptr(TokenPayload&, tlm::tlm_dmi&) override { return false; }
  unsigned transport_dbg(TokenPayload&) override { return 0; }

  OnToken on_token_;
  tlm::tlm_phase phase_ = tlm::END_REQ;
  sc_core::sc_time no_delay_;
};

// One end of a link, which carries tokens both ways.
struct LinkSocket {
  LinkSocket(TokenInput::OnToken on_token, TokenOutput::OnCredit on_credit)
      : in(std::move(on_token)), out(std::move(on_credit)) {}

  void bind(LinkSocket& other) {
    out.bind(other.in);
    other.out.bind(in);
  }

  TokenInput in;
  TokenOutput out;
};

}  // namespace sim
