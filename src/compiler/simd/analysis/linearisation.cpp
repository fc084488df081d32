#include "compiler/simd/analysis/linearisation.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include <set>

using namespace llvm;

namespace lanewise::simd {

bool isRarelyEntered(const BasicBlock &block) {
  constexpr uint64_t kOdds = 1000;
  const BasicBlock *predecessor = block.getSinglePredecessor();
  SmallVector<uint32_t, 2> weights;
  if (!predecessor || !extractBranchWeights(*predecessor->getTerminator(), weights))
    return false;
  const bool isFirst = predecessor->getTerminator()->getSuccessor(0) == &block;
  return weights[isFirst ? 0 : 1] * kOdds <= weights[isFirst ? 1 : 0];
}

Linearisation::Linearisation(Function &function) : dominators_(function), loops_(dominators_) {
  // The dominator tree, except that a loop's exits hang from its preheader and so follow the loop.
  Children children;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    if (block->isEntryBlock())
      continue;
    BasicBlock *parent = dominators_.getNode(block)->getIDom()->getBlock();
    for (const Loop *loop = loops_.getLoopFor(parent); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      parent = loop->getLoopPreheader();
    children[parent].push_back(block);
  }
  appendSubtree(&function.getEntryBlock(), 0, children);
  nodes_.emplace_back();

  for (Node &node : nodes_)
    if (node.block)
      connect(node);
  for (unsigned index = 1; index < nodes_.size(); ++index) {
    Node &node = nodes_[index];
    const auto skipsNode = [&](const Node &earlier) {
      return any_of(earlier.edges, [&](const Edge &edge) { return edge.target > index; });
    };
    node.hasParentLanes =
        node.block && !node.loop && std::none_of(&nodes_[node.parent], &nodes_[index], skipsNode);
  }
  route();
}

void Linearisation::appendSubtree(BasicBlock *block, unsigned parent, const Children &children) {
  const unsigned index = nodes_.size();
  Loop *loop = loops_.isLoopHeader(block) ? loops_.getLoopFor(block) : nullptr;
  index_[block] = index;
  nodes_.push_back({.block = block, .loop = loop, .parent = parent});
  for (BasicBlock *child : children.lookup(block))
    appendSubtree(child, index, children);
  nodes_[index].subtreeEnd = nodes_.size();
  if (loop)
    nodes_.push_back({.loop = loop, .parent = index});
}

void Linearisation::connect(Node &node) {
  for (BasicBlock *successor : successors(node.block)) {
    const Node &target = nodeOf(successor);
    const bool goesBack = target.loop && target.loop->contains(node.block);
    node.edges.push_back({goesBack ? endIndex(*target.loop) : indexOf(successor)});
  }
  if (node.edges.empty())
    node.edges.push_back({static_cast<unsigned>(nodes_.size() - 1)});
  if (node.edges.size() == 2 && node.edges[0].target == node.edges[1].target)
    node.edges.pop_back();
}

bool Linearisation::update(function_ref<bool(const BranchInst &)> diverges) {
  bool grown = false;
  for (Node &node : nodes_)
    if (node.edges.size() == 2 && !node.isDivergent &&
        diverges(*cast<BranchInst>(node.block->getTerminator())))
      node.isDivergent = grown = true;
  while (grown && route()) {
  }
  return grown;
}

// Returns whether it found another divergent loop, in which case the routes are not yet right.
bool Linearisation::route() {
  std::vector<std::set<unsigned>> owedAt(nodes_.size());
  const auto goOn = [&](std::set<unsigned> pending) {
    const unsigned next = *pending.begin();
    pending.erase(pending.begin());
    for (const unsigned later : pending)
      nodes_[later].isOwed = true;
    owedAt[next].merge(pending);
    return next;
  };

  bool foundLoop = false;
  for (auto [node, owed] : zip(nodes_, owedAt)) {
    if (node.block && node.loop && endOf(*node.loop).isDivergent) {
      owed.insert(endIndex(*node.loop));
      nodes_[endIndex(*node.loop)].isOwed = true;
    }
    node.firstOwed = owed.empty() ? std::nullopt : std::optional(*owed.begin());
    if (!node.block && node.isDivergent && !owed.empty())
      goOn(owed);

    for (Edge &edge : node.edges) {
      std::set<unsigned> pending = owed;
      pending.insert(edge.target);
      if (node.isDivergent) {
        pending.insert({node.edges[0].target, node.edges[1].target});
        nodes_[edge.target].isOwed = true;
      }
      edge.merges = owed.contains(edge.target) && nodes_[edge.target].block;
      foundLoop |= markDivergentLoops(node, edge, *pending.begin());
      nodes_[edge.target].isJoin |= edge.merges;
      edge.next = goOn(std::move(pending));
    }
  }
  return foundLoop;
}

// A loop diverges if lanes can leave it while others still wait inside.
bool Linearisation::markDivergentLoops(const Node &node, Edge &edge, unsigned firstWaiting) {
  bool found = false;
  for (const Loop *loop = loops_.getLoopFor(node.block); loop && edge.target > endIndex(*loop);
       loop = loop->getParentLoop()) {
    if (firstWaiting > endIndex(*loop))
      continue;
    found |= !std::exchange(nodes_[endIndex(*loop)].isDivergent, true);
    edge.merges = true;
  }
  return found;
}

} // namespace lanewise::simd
