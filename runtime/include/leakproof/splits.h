/// Splitters. They follow the data set: groups stay whole, a time series splits forward only, and
/// rows that are reserved or have no target are in no part. Only the targets or groups are needed,
/// not the features. Row numbers are ascending. Bad input throws std::invalid_argument.
#pragma once

#include "leakproof/dataset.h"
#include "leakproof/run.h"

#include <string>

namespace leakproof {

struct SamplingOptions : RunOptions {
  /// For classification, gives each part the classes in the same shares.
  bool stratify = true;
  /// When false, parts are runs of adjacent rows. A time series is never shuffled.
  bool shuffle = true;
  /// Uses at most this many rows, spread evenly; the latest of a time series. 0 uses all.
  std::size_t maxRows = 0;
};

struct Fold {
  Indices train, test;
};

/// For FoldOptions::folds: one fold per row, or per group.
inline constexpr std::size_t leaveOneOut = static_cast<std::size_t>(-1);

struct FoldOptions : SamplingOptions {
  std::size_t folds = 5;
  /// How often to shuffle and cut again.
  std::size_t repeats = 1;
};

/// A list of folds, each made when asked for, so leave-one-out takes no more room than 5 folds.
class Folds {
public:
  /// Folds of your own. Cross-validation refuses any that the data set forbids.
  Folds(std::vector<Fold> folds);
  Folds(std::size_t perRepeat, std::size_t repeats, std::string description,
        std::function<Fold(std::size_t)> make);

  /// All the folds of the first repeat come first.
  Fold operator[](std::size_t index) const;
  std::size_t size() const { return perRepeat_ * repeats_; }
  std::size_t perRepeat() const { return perRepeat_; }
  /// Such as "5 stratified folds, repeated 3 times".
  const std::string& description() const { return description_; }

private:
  std::size_t perRepeat_, repeats_;
  std::string description_;
  std::function<Fold(std::size_t)> make_;
};

/// Sizes differ by at most one row, or as little as whole groups allow. A time series is cut as
/// scikit-learn's TimeSeriesSplit cuts it.
Folds makeFolds(const Dataset& data, const FoldOptions& options = {});

struct SplitOptions : SamplingOptions {
  /// The shares of the rows, rounded up. Training gets the rest.
  double dev = 0, test = 0.2;
};

/// In a time series, dev lies between train and test.
struct Split : Fold {
  Indices dev;
};

Split splitRows(const Dataset& data, const SplitOptions& options = {});

} // namespace leakproof
