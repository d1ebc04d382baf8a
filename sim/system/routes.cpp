#include "sim/system/routes.hpp"

#include <algorithm>
#include <map>

namespace sim {
namespace {

using Neighbours = std::map<unsigned, std::uint16_t>;  // each with the links that lead to it

// Breadth first, so that each node inherits the first hop of the one that it was reached from.
std::vector<std::uint16_t> first_hops(const std::vector<Neighbours>& graph, unsigned from) {
  std::vector<std::uint16_t> hops(graph.size());
  std::vector<unsigned> reached{from};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const unsigned node = reached[next];
    for (const auto& [neighbour, links] : graph[node]) {
      if (neighbour == from || hops[neighbour] != 0) continue;
      hops[neighbour] = node == from ? links : hops[node];
      reached.push_back(neighbour);
    }
  }
  return hops;
}

}  // namespace

Routes::Routes(const isa::Board& board) {
  std::vector<Neighbours> graph(board.nodes.size());
  for (const isa::BoardLink& link : board.links) {
    for (const unsigned side : {0, 1}) {
      graph[link.ends[side].node][link.ends[1 - side].node] |= 1U << link.ends[side].link;
    }
  }
  for (unsigned node = 0; node < graph.size(); ++node) {
    const std::size_t first = board.nodes[node].id, ids = isa::ids_per_node(board.nodes[node].family);
    nodes_.resize(std::max(nodes_.size(), first + ids));
    std::fill_n(&nodes_[first], ids, node);
    links_.push_back(first_hops(graph, node));
  }
}

isa::Word Routes::links_towards(unsigned node, unsigned network_id) const {
  return network_id < nodes_.size() && nodes_[network_id] ? links_[node][*nodes_[network_id]] : 0;
}

}  // namespace sim
