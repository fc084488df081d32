// Partial linearisation (Moll and Hack, PLDI 2018): which branches survive in vector code.
//
// Nodes are ordered so that each loop and each dominator subtree is contiguous. A divergent branch
// goes on to the earliest of its successors and *owes* the other; a uniform branch stays a branch,
// but neither of its edges may jump past a node that is owed.
//
//        A   divergent          A
//       / \                     |
//      B   C   uniform          B          owes C, then E
//      |  / \          =>       |
//      | D   |                  C          owes E
//       \|  /                  / \
//        E                    D - E
//
// A back edge leads to a node of its own, the loop's end. The header of a divergent loop owes that
// node, so lanes that leave wait there until no lane goes round again.
//
// The function must be reducible, in loop-simplify form and free of switches.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <optional>
#include <vector>

namespace lanewise::simd {

/// Whether the source marks the only way into this block as unlikely.
bool isRarelyEntered(const llvm::BasicBlock &block);

struct Edge {
  /// Where the lanes go.
  unsigned target;
  /// Where control goes.
  unsigned next = 0;
  /// Lanes from elsewhere may be waiting at the target already.
  bool merges = false;
};

struct Node {
  /// Null for a loop's end and for the exit, which is the last node.
  llvm::BasicBlock *block = nullptr;
  /// The loop whose header or end this is.
  llvm::Loop *loop = nullptr;
  /// A node that always runs first, in the same iteration of every loop around this one.
  unsigned parent = 0;
  /// One past the last node that can be reached only through this one.
  unsigned subtreeEnd = 0;
  /// In the order of the terminator's successors.
  llvm::SmallVector<Edge, 2> edges;
  /// Exactly the parent's lanes get here.
  bool hasParentLanes = false;

  /// The branch, or for a loop's end the loop, splits the lanes.
  bool isDivergent = false;
  /// Control may get here with no lanes.
  bool isOwed = false;
  /// Lanes may get here along different edges or in different iterations.
  bool isJoin = false;
  /// The earliest node at which other lanes may wait. Without one, all lanes are here.
  std::optional<unsigned> firstOwed;
};

class Linearisation {
public:
  explicit Linearisation(llvm::Function &function);

  /// Routes control again, given which branches diverge; a branch that once did still does.
  /// Returns whether that set has grown.
  bool update(llvm::function_ref<bool(const llvm::BranchInst &)> diverges);

  const std::vector<Node> &nodes() const { return nodes_; }
  const Node &nodeOf(const llvm::BasicBlock *block) const { return nodes_[index_.at(block)]; }
  unsigned indexOf(const llvm::BasicBlock *block) const { return index_.at(block); }
  const Node &endOf(const llvm::Loop &loop) const { return nodes_[endIndex(loop)]; }
  const llvm::LoopInfo &loops() const { return loops_; }

private:
  using Children = llvm::DenseMap<llvm::BasicBlock *, llvm::SmallVector<llvm::BasicBlock *, 2>>;

  unsigned endIndex(const llvm::Loop &loop) const { return nodeOf(loop.getHeader()).subtreeEnd; }
  void appendSubtree(llvm::BasicBlock *block, unsigned parent, const Children &children);
  void connect(Node &node);
  bool route();
  bool markDivergentLoops(const Node &node, Edge &edge, unsigned firstWaiting);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> index_;
};

} // namespace lanewise::simd
