// Answers the cases that compare.py writes to standard input with this library's figures, under the
// names that compare.py gives scikit-learn's.
#include "leakproof/paired.h"
#include "leakproof/probability.h"
#include "leakproof/splits.h"
#include "leakproof/summary.h"
#include "runtime/core/statistics.h"

#include <nlohmann/json.hpp>

#include <iostream>

using namespace leakproof;
using Json = nlohmann::json;
using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

namespace {

Vector vectorAt(const Json& input, const char* key) { return input.value(key, Vector{}); }

Json figuresOf(const ClassificationReport& report) {
  Json out = {{"accuracy", report.accuracy}, {"hamming", report.hammingLoss}};
  for (const auto& [name, mean] :
       {std::pair{"macro", report.macro}, {"micro", report.micro}, {"weighted", report.weighted}})
    out[name] = {mean.precision, mean.recall, mean.f1};
  for (const ClassScores& c : report.classes) {
    out["per_class"].push_back({c.precision, c.recall, c.f1, c.support});
    out["outcomes"].push_back(
        {c.trueNegatives, c.falsePositives, c.falseNegatives, c.truePositives});
  }
  return out;
}

Json answer(const Json& input) {
  const std::string kind = input["kind"];
  const MetricOptions options{vectorAt(input, "weights")};
  if (kind == "multilabel")
    return figuresOf(
        multilabelReport(input["truth"].get<Matrix>(), input["predicted"].get<Matrix>(), options));

  const Vector truth = vectorAt(input, "truth"), predicted = vectorAt(input, "predicted");
  if (kind == "labels") {
    const ClassificationReport report = classificationReport(truth, predicted, options);
    Json out = figuresOf(report);
    out["accuracy_alone"] = accuracy(truth, predicted, options);
    out["balanced"] = report.balancedAccuracy;
    out["confusion"] = confusionMatrix(truth, predicted, options).counts;
    const Outcomes o = countOutcomes(truth, predicted, {}, {options, report.classes[0].label});
    out["first_class"] = {o.trueNegatives, o.falsePositives, o.falseNegatives, o.truePositives};
    return out;
  }
  if (kind == "regression") {
    const RegressionReport report = regressionReport(truth, predicted, options);
    const Summary summary = summarize(truth);
    return {
        {"mae", report.mae},
        {"rmse", report.rmse},
        {"r2", report.r2},
        {"summary", {summary.mean, summary.deviation, quantile(truth, 0.025), quantile(truth, 1)}}};
  }
  if (kind == "probabilities") {
    const Samples table = input["table"].get<Matrix>();
    ProbabilityOptions all{options, {}, {}, vectorAt(input, "training")};
    ProbabilityOptions one = all;
    one.targetClass = input["target"].get<Label>();
    Json out;
    for (const auto& [name, chosen] : {std::pair{"all", all}, {"target", one}}) {
      const ProbabilityReport report = probabilityReport(truth, table, chosen);
      out[name] = {report.logScore, report.lift.value(), report.rmse, rocAuc(truth, table, chosen)};
    }
    return out;
  }
  if (kind == "folds") {
    Dataset data({}, truth);
    FoldOptions folds;
    folds.folds = input["folds"];
    folds.shuffle = false;
    folds.stratify = input["splitter"] == "stratified";
    data.timeSeries = input["splitter"] == "forward";
    data.gap = input["gap"];
    const Folds made = makeFolds(data, folds);
    Json out;
    for (std::size_t i = 0; i < made.size(); ++i)
      out["folds"].push_back({made[i].train, made[i].test});
    return out;
  }
  return {{"sign_test", signTest(input["wins"], input["losses"])},
          {"student", studentTail(input["t"], input["freedom"])}};
}

} // namespace

int main() {
  for (std::string line; std::getline(std::cin, line);)
    std::cout << answer(Json::parse(line)) << '\n';
}
