/// A test set wears out: each choice made by its score makes that score too high.
#pragma once

#include "leakproof/cross_validation.h"

namespace leakproof {

struct WearOptions : SamplingOptions {
  /// The rows that the winner is picked on, and the fresh ones. The rest are for training.
  std::size_t testRows = 60, freshRows = 900;
  std::size_t repeats = 20;
  /// By default the task's usual one.
  std::optional<Metric> metric;
};

struct Wear {
  struct Repeat {
    /// The index of the best setting on the test rows; the first wins a tie.
    std::size_t winner = 0;
    double testScore = 0, freshScore = 0;
  };
  std::string metric;
  std::size_t settings = 0, testRows = 0, freshRows = 0;
  std::vector<Repeat> repeats;
  /// The winners' scores.
  Summary test, fresh;
  /// How much worse the winners are on the fresh rows.
  Summary fall;
};

/// Picks the best of `settings` on a small test set and scores it on fresh rows, on many splits.
Wear testSetWear(const Dataset& data, const std::vector<Model>& settings,
                 const WearOptions& options = {});

struct SealOptions {
  /// A look past this many throws std::logic_error. 0 only counts.
  std::size_t maxLooks = 0;
  /// A file that carries the count from one run of the program to the next. It gets a line per
  /// look, with a hash of the rows, so several test sets can share it.
  std::string ledger;
};

/// A data set's reserved rows, behind a counter. It can be neither copied nor reset.
class SealedTestSet {
public:
  explicit SealedTestSet(Dataset data, SealOptions options = {});
  SealedTestSet(const SealedTestSet&) = delete;
  SealedTestSet& operator=(const SealedTestSet&) = delete;
  ~SealedTestSet();

  /// One look, counted even when the model throws. From the second on, the result has a warning.
  /// The result holds the predictions, but not the truth.
  Evaluation score(const FittedModel& model, const std::vector<Metric>& metrics = {});
  std::size_t looks() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace leakproof
