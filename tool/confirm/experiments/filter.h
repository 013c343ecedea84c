// A fit that decides which rows are kept, and leaves those as they are.
#pragma once

#include "tool/confirm/experiments/subject.h"

#include <unordered_set>

namespace leakproof::confirm {

class Filter {
public:
  /// Null unless most rows of `input` are found again: in `fitted`, or else where they are used.
  static std::unique_ptr<Filter> find(const Subject& subject, const Site& input, const Site& fitted,
                                      const Indices& heldOut);

  /// What changing the held-out rows changes for the others, if anything.
  std::optional<std::string> test() const;
  bool dropsRows() const;
  /// One split with the filter as it is; and with one that learns from the training rows and drops
  /// only those.
  std::pair<Records, Records> runPair(std::size_t trial) const;

private:
  Filter(const Subject& subject, Site input, Indices heldOut, std::vector<Site> outputs);

  using Contents = std::unordered_set<std::string>;
  Contents contentsOfOutputs(const Records& records) const;
  Indices keptIn(const Records& records, Indices rows) const;
  Orders recordingOutputs(Orders orders) const;
  bool sparesAnOutlier() const;
  /// The places of the last output that are held out.
  const Indices& heldOutPlaces() const;
  void dropTrainingRows(Orders& closed, const Records& leaky, Random& random,
                        std::size_t trial) const;
  void addDroppedRows(Orders& closed, const Records& leaky, Random& random) const;

  const Subject& subject_;
  Site input_;
  Indices heldOut_, others_;
  /// One table with both sides, or the training side and the held-out one.
  std::vector<Site> outputs_;
  Table features_;
  Indices dropped_;
  mutable std::mutex lock_;
  mutable Indices places_;
};

} // namespace leakproof::confirm
