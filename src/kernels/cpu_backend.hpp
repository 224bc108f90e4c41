#pragma once

#include <algorithm>

#include "kernels/flush_denormals.hpp"
#include "kernels/kernels.hpp"
#include "kernels/pacer.hpp"
#include "kernels/team.hpp"
#include "support/stopwatch.hpp"

namespace poise {

/// One thread's part of a job: it runs a set of kernels on its own share of the rows.
class CpuWorker {
 public:
  explicit CpuWorker(const Kernels& kernels, Team* team = nullptr, int rank = 0)
      : kernels_(kernels), team_(team), rank_(rank) {}

  template <class Function>
  void for_each(int rows, const Function& function) const {
    const auto [first, count] = share(rows);
    for (int row = first; row < first + count; ++row) function(row);
  }

  void sync() const {
    if (team_ != nullptr) team_->sync();
  }

  void dense(const Matrix& in, const Matrix& weights, const float* bias, Activation activation,
             const Matrix& out) const {
    kernels_.dense(mine(in), weights, bias, activation, mine(out));
  }

  void head(const Matrix& in, const Matrix& weights, const float* bias, const Matrix& out) const {
    kernels_.head(mine(in), weights, bias, mine(out));
  }

  void propagate(const Matrix& errors, const Matrix& weights, const Matrix& activated,
                 Activation activation, const Matrix& out) const {
    kernels_.propagate(mine(errors), weights, mine(activated), activation, mine(out));
  }

  /// Shares out whole blocks of the weights' rows, so that each worker can transpose its own.
  void descend(Matrix left, const Matrix& right, const OptimizerStep& step, const Matrix& weights,
               Matrix transposed) const {
    const auto [first_block, blocks] = share(padded(weights.rows) / kRowPadding);
    if (blocks == 0) return;
    const int first = first_block * kRowPadding;
    left.data += first;
    if (transposed.data != nullptr) transposed.data += first;
    const int count = std::min(blocks * kRowPadding, weights.rows - first);
    kernels_.descend(left, right, step, weights.slice(first, count), transposed);
  }

 private:
  struct Share {
    int first;
    int count;
  };

  [[nodiscard]] Share share(int count) const {
    if (team_ == nullptr) return {0, count};
    const int first = count * rank_ / team_->size();
    return {first, count * (rank_ + 1) / team_->size() - first};
  }

  [[nodiscard]] Matrix mine(const Matrix& matrix) const {
    const auto [first, count] = share(matrix.rows);
    return matrix.slice(first, count);
  }

  const Kernels& kernels_;
  Team* team_;
  int rank_;
};

/// The back end for a computer's processor: any set of kernels, on one thread or a team. With a
/// pacer, it uses the team only while that is faster.
struct CpuBackend : SoleCaller {
  CpuBackend(const Kernels* its_kernels = &best_kernels(), Team* its_team = nullptr,
             Pacer* its_pacer = nullptr)
      : kernels(its_kernels), team(its_team), pacer(its_pacer) {}

  const Kernels* kernels;
  Team* team;
  Pacer* pacer;

  template <class Job>
  void run(const Job& job) const {
    const auto work = [&](Team* with, int rank) {
      const FlushDenormals flush;
      const CpuWorker worker(*kernels, with, rank);
      job(worker);
    };
    if (team == nullptr) return work(nullptr, 0);
    const Stopwatch stopwatch;
    if (pacer == nullptr || pacer->share()) {
      team->run([&](int rank) { work(team, rank); });
    } else {
      work(nullptr, 0);
    }
    if (pacer != nullptr) pacer->record(stopwatch.seconds());
  }

  template <class Job>
  void run_small(const Job& job) const {
    const CpuWorker worker(*kernels);
    job(worker);
  }
};

}  // namespace poise
