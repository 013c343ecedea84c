#include "checks/rules/fits.h"

#include <algorithm>

namespace leakproof::rules {

Leaks fitOnTest(const Question& question) {
  Leaks leaks;
  for (const FitStep& step : stepsThatSawHeldOutRows(question)) {
    // A statistic of the labels alone, or of the model's output, is part of a metric.
    const bool isOfFeatures = std::ranges::any_of(step.fits, [&](const flow::Lesson* fit) {
      return (fit->readsFeatures || question.evaluation.isSeries) &&
             std::ranges::none_of(question.evaluation.trainers, [&](const flow::Lesson& trainer) {
               return fit->builtOn(trainer) && trainer.readsLabels && trainer.time < fit->time;
             });
    });
    if (step.shapesTraining || !isOfFeatures) continue;
    flow::Leak leak = step.leak();
    leak.message = step.readsLabels
                       ? "held-out rows are transformed with a fit on their own features and labels"
                       : "held-out rows are transformed with a fit on their own features";
    leak.faultNote = "the fit is made on held-out rows here";
    leak.repair = "keep what was fitted on {train}, and apply that to {test} without fitting again";
    leaks.push_back(std::move(leak));
  }
  return leaks;
}

} // namespace leakproof::rules
