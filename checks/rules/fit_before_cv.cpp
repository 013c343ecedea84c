#include "checks/rules/fits.h"

namespace leakproof::rules {

Leaks fitBeforeCv(const Question& question) {
  Leaks leaks;
  if (!question.evaluation.isCrossValidated) return leaks;
  for (const FitStep& step : stepsThatSawHeldOutRows(question)) {
    if (!step.shapesTraining || onlyTunes(step, question)) continue;
    flow::Leak leak = step.leak();
    leak.message =
        step.readsLabels
            ? "this fit reads the labels of every fold, and shapes what each fold's model trains on"
            : "this fit sees the features of every fold, and shapes what each fold's model trains "
              "on";
    leak.faultNote = "the fit takes in the held-out rows of each fold here";
    leak.repair =
        "fit inside each fold, on that fold's training rows alone, and apply the fit to both sides";
    leaks.push_back(std::move(leak));
  }
  return leaks;
}

} // namespace leakproof::rules
