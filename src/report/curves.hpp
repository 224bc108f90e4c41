#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace poise::report {

struct Line {
  std::vector<double> x;
  std::vector<double> y;
};

/// Sums up any number of items in order, in fixed memory: neighbouring buckets merge whenever
/// there are too many. A Bucket has `merge(later)`.
template <class Bucket>
class Buckets {
 public:
  /// `most` must be even.
  explicit Buckets(std::size_t most) : most_(most) {}

  void add(const Bucket& item) {
    if (room_ > 0) {
      buckets_.back().merge(item);
      --room_;
      return;
    }
    if (buckets_.size() == most_) {
      for (std::size_t i = 0; i < most_ / 2; ++i) {
        buckets_[i] = buckets_[2 * i];
        buckets_[i].merge(buckets_[2 * i + 1]);
      }
      buckets_.resize(most_ / 2);
      width_ *= 2;
    }
    buckets_.push_back(item);
    room_ = width_ - 1;
  }

  [[nodiscard]] const std::vector<Bucket>& all() const { return buckets_; }
  /// How many items a bucket holds.
  [[nodiscard]] std::int64_t width() const { return width_; }

 private:
  std::size_t most_;
  std::vector<Bucket> buckets_;
  std::int64_t width_ = 1;
  std::int64_t room_ = 0;
};

/// Thins a series to its ends and the lowest and highest point of each stretch, so that it looks
/// the same when drawn. Every point that it keeps is one that it was given.
class Envelope {
 public:
  static constexpr std::size_t kStretches = 1024;

  void add(double x, double y) {
    last_ = {x, y, count_++};
    if (count_ == 1) first_ = last_;
    stretches_.add({last_, last_});
  }

  [[nodiscard]] Line line() const;
  [[nodiscard]] bool thinned() const { return stretches_.width() > 2; }

 private:
  struct Sample {
    double x;
    double y;
    std::int64_t index;
  };
  struct Extremes {
    Sample low;
    Sample high;

    void merge(const Extremes& later) {
      if (later.low.y < low.y) low = later.low;
      if (later.high.y >= high.y) high = later.high;
    }
  };

  Buckets<Extremes> stretches_{kStretches};
  Sample first_{};
  Sample last_{};
  std::int64_t count_ = 0;
};

/// The mean of the latest `window` values, or of all while there are fewer.
class RollingMean {
 public:
  explicit RollingMean(std::size_t window) : values_(window) {}

  double add(double value);

 private:
  std::vector<double> values_;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  double sum_ = 0;
};

struct Band {
  Line median;
  std::vector<double> low;
  std::vector<double> high;
};

/// The median and quartiles of lines that are not empty, until over half of them have ended. Past
/// its own ends a line counts with its nearest value: dropping those that were solved early would
/// make the rest look worse.
Band band_of(std::span<const Line> lines);

}  // namespace poise::report
