#include "leakproof/scoring.h"

#include "runtime/core/input.h"
#include "runtime/metrics/threshold.h"

#include <algorithm>

namespace leakproof::metric {
namespace {

std::string named(std::string name, const std::optional<Label>& targetClass) {
  return targetClass ? fmt::format("{} of class {}", name, *targetClass) : name;
}

ClassificationReport labelsOf(const Scored& scored) {
  return classificationReport(scored.truth, scored.prediction.values, {scored.weights});
}

const Samples& probabilitiesOf(const Scored& scored) {
  require(scored.prediction.probabilities.rows() > 0,
          "the model gives no probabilities: return a matrix of them, or a Prediction");
  return scored.prediction.probabilities;
}

/// The probability that the model gave to each of its own answers.
std::vector<double> confidenceOf(const Scored& scored) {
  const Samples& table = probabilitiesOf(scored);
  const std::vector<Label>& classes = scored.prediction.classes;
  std::vector<double> confidence;
  for (const double answer : scored.prediction.values) {
    const auto column = std::find(classes.begin(), classes.end(), static_cast<Label>(answer));
    confidence.push_back(
        column == classes.end() ? 0 : table(confidence.size(), column - classes.begin()));
  }
  return confidence;
}

ProbabilityOptions optionsFor(const Scored& scored, const std::optional<Label>& targetClass) {
  return {{scored.weights},
          scored.prediction.classes,
          targetClass,
          scored.training.classes,
          scored.training.counts};
}

Metric averaged(const char* name, Average average, double Averages::* field) {
  const auto [word, averages] =
      average == Average::Macro   ? std::pair("macro", &ClassificationReport::macro)
      : average == Average::Micro ? std::pair("micro", &ClassificationReport::micro)
                                  : std::pair("weighted", &ClassificationReport::weighted);
  return {fmt::format("{} {}", word, name), [averages = averages, field](const Scored& scored) {
            return labelsOf(scored).*averages.*field;
          }};
}

Metric ofClass(const char* name, Label targetClass, double ClassScores::* field) {
  return {named(name, targetClass), [=](const Scored& scored) {
            for (const ClassScores& scores : labelsOf(scored).classes)
              if (scores.label == targetClass) return scores.*field;
            return 0.0;
          }};
}

Metric counted(const char* name, double Outcomes::* field, bool higherIsBetter,
               std::optional<Label> targetClass, std::optional<double> threshold) {
  return {named(name, targetClass) + (threshold ? fmt::format(" at {}", *threshold) : ""),
          [=](const Scored& scored) {
            return countOutcomes(scored.truth, scored.prediction.values,
                                 threshold ? confidenceOf(scored) : std::vector<double>{},
                                 {{scored.weights}, targetClass, threshold}).*
                   field;
          },
          higherIsBetter, checkThreshold(threshold)};
}

template <class Pick>
Metric probabilistic(const char* name, std::optional<Label> targetClass, bool higherIsBetter,
                     Pick pick) {
  return {named(name, targetClass),
          [=](const Scored& scored) {
            const ProbabilityReport report = probabilityReport(
                scored.truth, probabilitiesOf(scored), optionsFor(scored, targetClass));
            // A bare number has no room for a warning, and would look sound.
            if (!report.warnings.empty()) refuse("{}", report.warnings[0]);
            return pick(report);
          },
          higherIsBetter};
}

Metric continuous(const char* name, double RegressionReport::* field, bool higherIsBetter) {
  return {name,
          [=](const Scored& scored) {
            return regressionReport(scored.truth, scored.prediction.values, {scored.weights}).*
                   field;
          },
          higherIsBetter};
}

} // namespace

Metric accuracy() {
  return {"accuracy", [](const Scored& scored) {
            return leakproof::accuracy(scored.truth, scored.prediction.values, {scored.weights});
          }};
}

Metric balancedAccuracy() {
  return {"balanced accuracy",
          [](const Scored& scored) { return labelsOf(scored).balancedAccuracy; }};
}

Metric hammingLoss() {
  return {"Hamming loss", [](const Scored& scored) { return labelsOf(scored).hammingLoss; }, false};
}

Metric precision(Average average) { return averaged("precision", average, &Averages::precision); }
Metric recall(Average average) { return averaged("recall", average, &Averages::recall); }
Metric f1(Average average) { return averaged("F1", average, &Averages::f1); }
Metric precision(Label targetClass) {
  return ofClass("precision", targetClass, &ClassScores::precision);
}
Metric recall(Label targetClass) { return ofClass("recall", targetClass, &ClassScores::recall); }
Metric f1(Label targetClass) { return ofClass("F1", targetClass, &ClassScores::f1); }

Metric passes(std::optional<double> threshold) {
  return counted("passes", &Outcomes::passes, true, {}, threshold);
}

Metric fails(std::optional<double> threshold) {
  return counted("fails", &Outcomes::fails, false, {}, threshold);
}

Metric truePositives(Label targetClass, std::optional<double> threshold) {
  return counted("true positives", &Outcomes::truePositives, true, targetClass, threshold);
}

Metric falsePositives(Label targetClass, std::optional<double> threshold) {
  return counted("false positives", &Outcomes::falsePositives, false, targetClass, threshold);
}

Metric trueNegatives(Label targetClass, std::optional<double> threshold) {
  return counted("true negatives", &Outcomes::trueNegatives, true, targetClass, threshold);
}

Metric falseNegatives(Label targetClass, std::optional<double> threshold) {
  return counted("false negatives", &Outcomes::falseNegatives, false, targetClass, threshold);
}

Metric rocAuc(std::optional<Label> targetClass) {
  return {named("ROC AUC", targetClass), [=](const Scored& scored) {
            return leakproof::rocAuc(scored.truth, probabilitiesOf(scored),
                                     optionsFor(scored, targetClass));
          }};
}

Metric logScore(std::optional<Label> targetClass) {
  return probabilistic("log score", targetClass, true,
                       [](const auto& report) { return report.logScore; });
}

Metric lift(std::optional<Label> targetClass) {
  return probabilistic("lift", targetClass, true,
                       [](const auto& report) { return report.lift.value_or(NAN); });
}

Metric probabilityRmse(std::optional<Label> targetClass) {
  return probabilistic("probability RMSE", targetClass, false,
                       [](const auto& report) { return report.rmse; });
}

Metric mae() { return continuous("MAE", &RegressionReport::mae, false); }
Metric rmse() { return continuous("RMSE", &RegressionReport::rmse, false); }
Metric r2() { return continuous("R²", &RegressionReport::r2, true); }

Metric caseLikelihood() {
  return {"case likelihood", [](const Scored& scored) {
            return leakproof::caseLikelihood(scored.prediction.values, scored.weights);
          }};
}

Metric usualFor(Task task) {
  if (task == Task::Classification) return accuracy();
  return task == Task::Regression ? rmse() : caseLikelihood();
}

} // namespace leakproof::metric
