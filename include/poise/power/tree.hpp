#pragma once

#include <array>
#include <cstdint>

#include "poise/power/ladder.hpp"

namespace poise::power {

/// Chung, Benini and De Micheli's adaptive learning tree. An idle period's class is the number of
/// steps that would have paid. The longest known path of recent classes predicts the next, and
/// those steps are taken at once; deeper ones wait for their break-even. A wrong prediction lowers
/// the node's confidence and grows the path by a node, until the tree is full.
class LearningTree {
 public:
  constexpr void plan(const Ladder& ladder, Nanos /*now*/, Plan& plan) const {
    for (int step = 0; step < ladder.count; ++step) {
      plan[step] = step < nodes_[matched_].prediction ? 0 : ladder.steps[step].break_even;
    }
  }

  constexpr void observe(const Ladder& ladder, Nanos /*start*/, Nanos length) {
    std::uint8_t actual = 0;
    while (actual < ladder.count && length > ladder.steps[actual].break_even) ++actual;
    learn(actual);
    history_ = history_ << 8 | actual;
    match();
  }

 private:
  static constexpr int kMaxDepth = 8;
  static constexpr int kMaxNodes = 255;
  static constexpr int kMaxConfidence = 3;

  /// Node 0 is the root, so 0 also stands for no child or sibling.
  struct Node {
    std::uint8_t branch, first_child, next_sibling, prediction, confidence;
  };

  [[nodiscard]] constexpr std::uint8_t past(int periods) const {
    return static_cast<std::uint8_t>(history_ >> 8 * periods);
  }

  constexpr void learn(std::uint8_t actual) {
    Node& node = nodes_[matched_];
    if (node.prediction == actual) {
      if (node.confidence < kMaxConfidence) ++node.confidence;
      return;
    }
    if (node.confidence > 0) {
      --node.confidence;
    } else {
      node.prediction = actual;
    }
    if (depth_ == kMaxDepth || size_ == kMaxNodes) return;
    nodes_[size_] = {
        .branch = past(depth_), .next_sibling = node.first_child, .prediction = actual};
    node.first_child = size_++;
  }

  constexpr void match() {
    matched_ = 0;
    for (depth_ = 0; depth_ < kMaxDepth; ++depth_) {
      std::uint8_t child = nodes_[matched_].first_child;
      while (child != 0 && nodes_[child].branch != past(depth_)) child = nodes_[child].next_sibling;
      if (child == 0) return;
      matched_ = child;
    }
  }

  std::uint64_t history_ = 0;  ///< A class in each byte, the latest lowest.
  std::array<Node, kMaxNodes> nodes_{};
  std::uint8_t size_ = 1;
  std::uint8_t matched_ = 0;
  std::uint8_t depth_ = 0;
};

}  // namespace poise::power
