#include "runtime/report/wording.h"

#include "leakproof/cross_validation.h"

#include <fmt/format.h>

namespace leakproof::report {
namespace {

Document headed(std::string title, Figures figures, const RowCount& rows) {
  figures.figures.push_back({"rows", rowsCell(rows.scored)});
  if (rows.missing > 0) figures.figures.push_back({"missing targets", rowsCell(rows.missing)});
  return {std::move(title), {std::move(figures)}};
}

Table summaryTable(const Evaluation& result) {
  Table table{"Summary", {"model", "metric", "mean", "deviation", "min", "max"}};
  for (const ModelScores& model : result.models)
    for (const auto& [name, higherIsBetter, values, summary] : model.metrics)
      table.rows.push_back({model.name, name, number(summary.mean), number(summary.deviation),
                            number(summary.min), number(summary.max)});
  return table;
}

Table foldTable(const ModelScores& model) {
  Table table{"Folds of " + model.name, {"fold", "training rows", "held-out rows"}};
  for (const MetricScores& metric : model.metrics) table.columns.push_back(metric.name);
  for (std::size_t fold = 0; fold < model.folds.size(); ++fold) {
    const Scored& scored = model.folds[fold];
    table.rows.push_back(
        {rowsCell(fold + 1), rowsCell(scored.trainingRows), rowsCell(scored.rows.size())});
    for (const MetricScores& metric : model.metrics)
      table.rows.back().push_back(number(metric.values[fold]));
  }
  return table;
}

/// Each model's first metric: the mean, from the worst fold to the best.
Intervals rangesOf(const Evaluation& result) {
  Intervals chart{"Mean and range over the folds", result.models[0].metrics[0].name};
  for (const ModelScores& model : result.models) {
    const Summary& summary = model.metrics[0].summary;
    chart.intervals.push_back({model.name, summary.mean, summary.min, summary.max});
  }
  return chart;
}

bool hasConfusionMatrix(const Evaluation& result, const Scored& pooled) {
  constexpr std::size_t mostClasses = 1000;
  if (result.task != Task::Classification || pooled.truth.empty()) return false;
  return classificationReport(pooled.truth, pooled.prediction.values).classes.size() <= mostClasses;
}

} // namespace

Document describe(const ClassificationReport& result) {
  Table table{"By class", {"class", "precision", "recall", "F1", "support"}};
  double support = 0;
  for (const ClassScores& scores : result.classes) {
    table.rows.push_back({std::to_string(scores.label), number(scores.precision),
                          number(scores.recall), number(scores.f1), count(scores.support)});
    support += scores.support;
  }
  for (const auto& [name, mean] :
       {std::pair{"macro", result.macro}, {"micro", result.micro}, {"weighted", result.weighted}})
    table.rows.push_back(
        {name, number(mean.precision), number(mean.recall), number(mean.f1), count(support)});
  return headed("Classification",
                {{{"accuracy", number(result.accuracy)},
                  {"balanced accuracy", number(result.balancedAccuracy)},
                  {"Hamming loss", number(result.hammingLoss)}}},
                result.rows)
      .add(table);
}

Document describe(const RegressionReport& result) {
  return headed(
      "Regression",
      {{{"MAE", number(result.mae)}, {"RMSE", number(result.rmse)}, {"R²", number(result.r2)}}},
      result.rows);
}

Document describe(const ProbabilityReport& result) {
  Figures figures{
      {{"log score", number(result.logScore)}, {"probability RMSE", number(result.rmse)}}};
  if (result.lift) figures.figures.push_back({"lift", number(*result.lift)});
  return withWarnings(headed("Probabilities", figures, result.rows), result.warnings);
}

Document describe(const Outcomes& result) {
  if (!result.targetClass)
    return withWarnings(headed("Outcomes",
                               {{{"passes", count(result.passes)}, {"fails", count(result.fails)}}},
                               result.rows),
                        result.warnings);
  return withWarnings(headed(fmt::format("Outcomes for class {}", *result.targetClass),
                             {{{"true positives", count(result.truePositives)},
                               {"false positives", count(result.falsePositives)},
                               {"true negatives", count(result.trueNegatives)},
                               {"false negatives", count(result.falseNegatives)}}},
                             result.rows),
                      result.warnings);
}

Document describe(const ClassBalance& result) {
  Document document =
      headed("Class balance", {{{"largest to smallest", number(result.ratio)}}}, result.rows);
  if (result.imbalanced) document.add(Paragraph{result.advice, Tone::Warning});
  Table table{"By class", {"class", "rows"}};
  for (std::size_t i = 0; i < result.classes.size(); ++i)
    table.rows.push_back({std::to_string(result.classes[i]), count(result.counts[i])});
  return document.add(table);
}

std::string sentence(const Evaluation& result) {
  std::vector<std::string> parts;
  for (const ModelScores& model : result.models) {
    const MetricScores& metric = model.metrics.at(0);
    parts.push_back(fmt::format("{}: {} {}", model.name, metric.name, shown(metric.summary.mean)));
    if (model.folds.size() > 1)
      parts.back() +=
          fmt::format(" ± {} over {} folds", shown(metric.summary.deviation), model.folds.size());
  }
  return fmt::format("{}.", fmt::join(parts, "; "));
}

Document describe(const Evaluation& result) {
  const bool folded = result.models.at(0).folds.size() > 1;
  Document document =
      withWarnings(concluding(folded ? "Cross-validation" : "Scores", result.description + '.'),
                   result.warnings);
  document.add(summaryTable(result));
  if (folded && result.models.size() > 1) document.add(rangesOf(result));
  for (std::size_t model = 0; model < result.models.size(); ++model) {
    if (folded) document.add(foldTable(result.models[model]));
    if (const Scored all = result.pooled(model); hasConfusionMatrix(result, all))
      document.add(Confusion{"Confusion matrix of " + result.models[model].name,
                             confusionMatrix(all.truth, all.prediction.values, {all.weights})});
  }
  return document;
}

} // namespace leakproof::report
