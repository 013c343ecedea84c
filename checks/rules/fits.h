// What the three checks on fits share: which lessons are preprocessing, and which make one step.
#pragma once

#include "checks/rules/rules.h"

namespace leakproof::rules {

struct FitStep {
  std::vector<const flow::Lesson*> fits;
  bool readsLabels = false;
  /// Its result reached the training rows, and not the held-out rows alone.
  bool shapesTraining = false;

  /// A leak with this step at fault, and no words yet.
  flow::Leak leak() const;
};

/// The steps of preprocessing that saw held-out rows and shaped the prediction.
std::vector<FitStep> stepsThatSawHeldOutRows(const Question& question);

/// The fits that would be a leak if their rows, which could not be compared, are held-out ones.
std::vector<const flow::Lesson*> undecidedFits(const Question& question);

/// Whether the scored rows only tune, in that other rows, which the step never saw, are scored too.
bool onlyTunes(const FitStep& step, const Question& question);

} // namespace leakproof::rules
