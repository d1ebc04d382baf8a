#include "toolchain/migration/proof.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "isa/error.hpp"

namespace toolchain::migration {
namespace {

using isa::SignedWord;
using Kind = Step::Kind;

// A register, or the word at this offset from the value that sp had on entry.
struct Location {
  bool is_slot = false;
  SignedWord number = 0;

  auto operator<=>(const Location&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
};

constexpr Location in_register(int number) { return {false, number}; }

// What is known of a register or a slot.
struct Content {
  enum class Is : std::uint8_t { unknown, number, frame_address, callers_register };
  Is is = Is::unknown;
  SignedWord number = 0;

  bool operator==(const Content&) const = default;
};

struct State {
  std::array<Content, 32> registers;
  std::map<SignedWord, int> saves;  // the slots that hold the caller's registers

  Content of(int reg) const { return reg == no_register ? Content{Content::Is::number, 0} : registers[reg]; }

  Content evaluate(const Sum& sum) const {
    Content base = of(sum.base), index = of(sum.index);
    if (sum.index == no_register && sum.number == 0) return base;
    if (index.is == Content::Is::frame_address && sum.scale == 1) std::swap(base, index);
    const bool adds = base.is == Content::Is::number || base.is == Content::Is::frame_address;
    if (!adds || index.is != Content::Is::number) return {};
    return {base.is, SignedWord(isa::Word(base.number) + isa::Word(index.number) * sum.scale + sum.number)};
  }

  std::optional<SignedWord> slot_of(const Step& step) const {
    if (step.kind != Kind::load && step.kind != Kind::peek && step.kind != Kind::store) return std::nullopt;
    const Content address = evaluate(step.sum);
    return address.is == Content::Is::frame_address ? std::optional(address.number & -4) : std::nullopt;
  }

  // Keeps what the two agree on, and says whether that changed anything.
  bool merge(const State& other) {
    const State before = *this;
    for (std::size_t reg = 0; reg < registers.size(); ++reg)
      if (registers[reg] != other.registers[reg]) registers[reg] = {};
    std::erase_if(saves, [&](const auto& save) { return std::ranges::count(other.saves, save) == 0; });
    return *this != before;
  }

  bool operator==(const State&) const = default;
};

class Proof {
 public:
  Proof(const Steps& steps, unsigned side)
      : steps_(steps), abi_(isa::conventions[side]), slots_(steps.size()) {
    for (const unsigned reg : abi_.preserved) preserved_ |= Registers{1} << reg;
    for (std::size_t at = 0; at < steps.size(); ++at)
      if (steps[at].kind == Kind::label) labels_[steps[at].label] = at;
    follow_frame();
    find_live_locations();
  }

  void add_sites(const std::vector<Site>& sites, std::map<std::size_t, ProvedSite>& proved) const {
    std::set<std::size_t> found;
    for (const auto& [call, state] : at_calls_) {
      const Arrival arrival = follow_return(call, sites);
      if (!arrival.site) continue;
      proved[*arrival.site] = check(call, state, arrival, sites[*arrival.site]);
      found.insert(*arrival.site);
    }
    for (const std::size_t site : marked_)
      if (!found.contains(site)) fail(sites[site], "the call was not found");
  }

 private:
  struct Arrival {
    std::optional<std::size_t> site;
    std::map<std::size_t, std::optional<Location>> places;  // by the value's number
  };

  // A marker's numbers and register follow its prefix, with dots between.
  static std::size_t number_in(const Step& marker, std::string_view prefix, unsigned position = 0) {
    std::size_t start = prefix.size();
    for (; position > 0; --position) start = marker.label.find('.', start) + 1;
    return std::stoul(marker.label.substr(start));
  }

  int register_in(const Step& marker) const {
    const std::string name = marker.label.substr(marker.label.rfind('.') + 1);
    for (int reg = 0;; ++reg)
      if (abi_.register_name(reg) == name) return reg;
  }

  static bool is(const Step& step, std::string_view marker) {
    return step.kind == Kind::label && step.label.starts_with(marker);
  }

  std::vector<std::size_t> successors(std::size_t at) const {
    const Step& step = steps_[at];
    std::vector<std::size_t> next;
    if (step.kind == Kind::jump || step.kind == Kind::branch) next.push_back(labels_.at(step.label));
    const bool ends = step.kind == Kind::jump || step.kind == Kind::leave || is(step, stop_marker);
    if (!ends && at + 1 < steps_.size()) next.push_back(at + 1);
    return next;
  }

  Registers reads(const Step& step) const {
    if (is(step, value_marker)) return Registers{1} << register_in(step);
    return step.kind == Kind::leave ? preserved_ | Registers{1} << abi_.link : step.reads;
  }

  Registers writes(const Step& step) const {
    return step.kind == Kind::call ? ~(preserved_ | Registers{1} << abi_.sp) : step.writes;
  }

  void apply(std::size_t at, State& state) {
    const Step& step = steps_[at];
    const std::optional<SignedWord> slot = slots_[at] = state.slot_of(step);
    if (step.kind == Kind::call) at_calls_[at] = state;
    if (is(step, locals_marker)) locals_ = state.of(register_in(step));
    if (is(step, site_marker)) marked_.insert(number_in(step, site_marker));

    const Content result = step.kind == Kind::compute ? state.evaluate(step.sum) : Content{};
    if (slot && step.kind == Kind::store) {
      const Content stored = state.of(step.reg);
      state.saves.erase(*slot);
      if (stored.is == Content::Is::callers_register) state.saves[*slot] = stored.number;
    }
    for (std::size_t reg = 0; reg < state.registers.size(); ++reg)
      if (writes(step) >> reg & 1) state.registers[reg] = result;
  }

  void follow_frame() {
    State entry;
    for (const unsigned reg : abi_.preserved)
      entry.registers[reg] = {Content::Is::callers_register, SignedWord(reg)};
    entry.registers[abi_.link] = {Content::Is::callers_register, SignedWord(abi_.link)};
    entry.registers[abi_.sp] = {Content::Is::frame_address, 0};

    std::map<std::size_t, State> known{{0, entry}};  // at the start of each stretch of straight code
    for (std::set<std::size_t> waiting{0}; !waiting.empty();) {
      std::size_t at = waiting.extract(waiting.begin()).value();
      State state = known[at];
      for (bool straight = true; straight; ++at) {
        apply(at, state);
        straight = false;
        for (const std::size_t next : successors(at)) {
          if (steps_[next].kind != Kind::label || steps_[next].label.starts_with(value_marker)) {
            straight = true;
          } else if (const auto [there, is_new] = known.try_emplace(next, state);
                     is_new || there->second.merge(state)) {
            waiting.insert(next);
          }
        }
      }
    }
  }

  bool overwrites(std::size_t at, Location location) const {
    if (location.is_slot) return steps_[at].kind == Kind::store && slots_[at] == location.number;
    return writes(steps_[at]) >> location.number & 1;
  }

  // A register that calls do not preserve can hold nothing but the result, so only the others matter.
  void find_live_locations() {
    std::vector<std::vector<std::size_t>> predecessors(steps_.size());
    std::map<Location, std::vector<std::size_t>> readers;
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      for (const std::size_t next : successors(at)) predecessors[next].push_back(at);
      if (slots_[at] && steps_[at].kind != Kind::store) readers[{true, *slots_[at]}].push_back(at);
      const Registers read = reads(steps_[at]);
      for (const unsigned reg : abi_.preserved)
        if (read >> reg & 1) readers[in_register(reg)].push_back(at);
    }
    for (auto& [location, waiting] : readers) {
      std::vector<bool> live_after(steps_.size());
      while (!waiting.empty()) {
        const std::size_t at = waiting.back();
        waiting.pop_back();
        for (const std::size_t before : predecessors[at]) {
          if (live_after[before]) continue;
          live_after[before] = true;
          if (steps_[before].kind == Kind::call) live_[before].push_back(location);
          if (!overwrites(before, location)) waiting.push_back(before);
        }
      }
    }
  }

  // Where each marker's value was when the call returned.
  Arrival follow_return(std::size_t call, const std::vector<Site>& sites) const {
    Arrival arrival;
    std::map<Location, std::optional<Location>> origins;  // of what has changed since
    const auto origin = [&](Location now) { return origins.contains(now) ? origins[now] : now; };
    std::size_t at = call;
    for (std::size_t taken = 0; taken < steps_.size() && successors(at).size() == 1; ++taken) {
      at = successors(at).front();
      const Step& step = steps_[at];
      if (step.kind == Kind::call) break;
      if (is(step, site_marker)) arrival.site = number_in(step, site_marker);
      if (is(step, value_marker))
        arrival.places[number_in(step, value_marker, 1)] = origin(in_register(register_in(step)));
      if (arrival.site && arrival.places.size() == sites[*arrival.site].values.size()) break;

      std::optional<Location> source;
      const bool moves = step.kind == Kind::compute && step.sum.index == no_register && step.sum.number == 0;
      if (moves && step.sum.base != no_register) source = origin(in_register(step.sum.base));
      if (step.kind == Kind::load && slots_[at]) source = origin({true, *slots_[at]});
      if (step.kind == Kind::store && slots_[at])
        origins[{true, *slots_[at]}] = origin(in_register(step.reg));
      for (int reg = 0; reg < 32; ++reg)
        if (step.writes >> reg & 1) origins[in_register(reg)] = source;
    }
    return arrival;
  }

  [[noreturn]] void fail(const Site& site, const std::string& why) const {
    isa::fail("{}: cannot map the {} frame of '{}' at this call: {}", site.position, abi_.name, site.function,
              why);
  }

  isa::FrameShape shape_at(const State& state, const Site& site, std::set<Location>& explained) const {
    const Content sp = state.registers[abi_.sp];
    if (sp.is != Content::Is::frame_address) fail(site, "its size is not constant");
    if (site.locals_bytes > 0 && locals_.is != Content::Is::frame_address)
      fail(site, "its locals were not found");
    isa::FrameShape shape{isa::Word(-sp.number),
                          site.locals_bytes > 0 ? isa::Word(locals_.number - sp.number) : 0};

    const auto slot_holding = [&](unsigned reg) -> std::optional<isa::Word> {
      const auto found =
          std::ranges::find_if(state.saves, [&](const auto& save) { return save.second == int(reg); });
      if (found == state.saves.end()) return std::nullopt;
      explained.insert({true, found->first});
      return found->first - sp.number;
    };
    for (const unsigned reg : abi_.preserved) {
      if (const auto offset = slot_holding(reg)) {
        shape.saved.push_back({reg, *offset});
      } else if (state.registers[reg] == Content{Content::Is::callers_register, SignedWord(reg)}) {
        explained.insert(in_register(reg));
      } else {
        fail(site, fmt::format("the caller's {} was not found", abi_.register_name(reg)));
      }
    }
    const auto link = slot_holding(abi_.link);
    if (!link) fail(site, "its return address was not found");
    shape.return_address = *link;
    return shape;
  }

  ProvedSite check(std::size_t call, const State& state, const Arrival& arrival, const Site& site) const {
    std::set<Location> callers, explained;
    ProvedSite proved{steps_[call].line, shape_at(state, site, callers)};
    if (proved.shape.bytes > isa::Place::max_offset) fail(site, "it is too large");
    const auto offset = [&](Location slot) { return slot.number + SignedWord(proved.shape.bytes); };
    const auto is_local = [&](Location l) {
      return l.is_slot && isa::Word(offset(l)) - proved.shape.locals < site.locals_bytes;
    };

    for (std::size_t value = 0; value < site.values.size(); ++value) {
      const std::optional<Location> place =
          arrival.places.contains(value) ? arrival.places.at(value) : std::nullopt;
      const bool is_kept = place && (place->is_slot ? place->number < 0 && offset(*place) >= 0
                                                    : preserved_ >> place->number & 1);
      if (!is_kept || callers.contains(*place) || is_local(*place))
        fail(site, fmt::format("value {} has no place", value));
      proved.places.push_back(place->is_slot ? isa::Place::slot(offset(*place))
                                             : isa::Place::reg(place->number));
      explained.insert(*place);
    }
    if (!live_.contains(call)) return proved;
    for (const Location live : live_.at(call)) {
      if (explained.contains(live) || callers.contains(live) || is_local(live)) continue;
      const isa::Place place = live.is_slot ? isa::Place::slot(offset(live)) : isa::Place::reg(live.number);
      fail(site, fmt::format("{} is live but not mapped", abi_.place_name(place)));
    }
    return proved;
  }

  const Steps& steps_;
  const isa::Convention& abi_;
  Registers preserved_ = 0;
  std::map<std::string, std::size_t> labels_;

  std::vector<std::optional<SignedWord>> slots_;  // that each step loads or stores
  std::map<std::size_t, State> at_calls_;         // those that can be reached
  std::set<std::size_t> marked_;                  // the sites that can
  Content locals_;
  std::map<std::size_t, std::vector<Location>> live_;  // after each call
};

}  // namespace

void prove(const Steps& steps, unsigned side, const std::vector<Site>& sites,
           std::map<std::size_t, ProvedSite>& proved) {
  if (!steps.empty()) Proof(steps, side).add_sites(sites, proved);
}

}  // namespace toolchain::migration
