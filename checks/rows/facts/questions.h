// What exact rows can tell of one evaluation. A site is 0 where the answer is no.
#pragma once

#include "checks/facts/facts.h"
#include "checks/rows/facts/facts.h"

namespace leakproof::rows {

struct Question {
  const Evaluation& evaluation;
  /// Every evaluation of the program, this one among them.
  const std::vector<Evaluation>& all;
  RowOracle& rows;
};

// fits.cpp
/// The statistics of one step of preprocessing, such as a mean and a deviation.
struct FitStep {
  std::vector<const Lesson*> fits;
  bool readsLabels = false;
  /// Its result reached the training rows, and not the held-out rows alone.
  bool shapesTraining = false;
};

/// The steps that saw held-out rows and shaped the prediction.
std::vector<FitStep> stepsThatSawHeldOutRows(const Question& question);
/// The fits that would be a leak if their rows, which could not be compared, are held-out ones.
std::vector<const Lesson*> undecidedFits(const Question& question);
/// Whether what is learned there saw held-out rows, and only a guess takes it for no preprocessing.
bool isLeftOpen(SiteId site, const Question& question);
/// Whether the scored rows only tune, in that other rows, which the step never saw, are scored too.
bool onlyTunes(const FitStep& step, const Question& question);
/// A statistic of the labels alone, or of the model's output, is part of a metric.
bool isOfFeatures(const FitStep& step, const Evaluation& evaluation);

// labels.cpp
SiteId findLabelInFeatures(const Question& question);

// overlaps.cpp
/// Where copies of rows were made that reach both sides.
SiteId findCopying(const Evaluation& evaluation);
/// The training that goes on from fold to fold.
SiteId findKeptModel(const Evaluation& evaluation);
facts::Overlap overlapOf(const Question& question);

// series.cpp
/// A window that was taken before the split and reaches past its row's own time.
SiteId findLookAhead(const Question& question);
/// Where overlapping windows were put in random order.
SiteId findShuffledWindows(const Question& question);

// selection.cpp
/// Where scores on the held-out rows pick a winner. Fills in what the program says of those rows.
SiteId findSelection(const Question& question, facts::HoldOut& holdOut);

// doubts.cpp
/// With `hasSides`, lineage has told the sides apart, so rows that cannot be listed are only a
/// note.
std::vector<Gap> doubtsOf(const Question& question, bool hasSides);
/// What could not be read, and trainings that belong to no evaluation.
std::vector<Gap> gapsOf(const Facts& exact, const facts::Facts& lineage);

} // namespace leakproof::rows
