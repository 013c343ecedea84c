/// Whether held-out rows influence a preprocessing step.
#pragma once

#include "leakproof/model.h"
#include "leakproof/splits.h"

namespace leakproof {

/// What changing the held-out rows did to the step's output.
struct OutputChange {
  /// How many of the output's cells changed; all of them when its shape did.
  std::size_t cells = 0;
  /// The largest change in a cell; NaN when the shape changed.
  double largest = 0;
};

struct Influence {
  std::size_t heldOutRows = 0, outputCells = 0;
  OutputChange byFeatures, byTargets;

  bool leaks() const { return byFeatures.cells > 0 || byTargets.cells > 0; }
};

namespace detail {
using Step = std::function<Samples(const Training&)>;
Samples copyOf(const Samples& table);
Influence influenceOn(const Dataset& data, const Fold& split, const Step& step,
                      const RunOptions& options);
} // namespace detail

/// Changes only the rows of `split.test`, and sees whether what reaches training changes.
///
/// `step(const Rows& all, const Fold& split)` is your preprocessing as it stands. It gets every row
/// and returns a matrix or vector: either all rows transformed, in order, of which only the
/// training rows are compared; or, with another number of rows, just what training receives.
/// Features may be NaN, for an imputer.
///
/// Throws std::invalid_argument when the test would mean nothing: the step gives two outputs for
/// one input, or ignores the training rows too.
template <class Step>
Influence heldOutInfluence(const Dataset& data, const Fold& split, const Step& step,
                           const RunOptions& options = {}) {
  const auto run = [&](const detail::Training& all) {
    const auto rows = detail::rowsOf<detail::ScalarFor<Step, const Fold&>>(all);
    return detail::copyOf(Samples(step(rows, split), rows.layout));
  };
  return detail::influenceOn(data, split, run, options);
}

} // namespace leakproof
