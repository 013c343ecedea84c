#include "leakproof/probability.h"

#include "runtime/metrics/scored_rows.h"

#include <cfloat>

namespace leakproof {
namespace {

void requireClassPerColumn(const std::vector<Label>& classes, std::size_t columns) {
  require(classes.size() == columns, "the sizes differ: {} classes against {} columns",
          classes.size(), columns);
  std::vector<Label> sorted = classes;
  std::sort(sorted.begin(), sorted.end());
  require(std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end(),
          "a class is named for two columns");
}

/// A table of scores, with the class of each column settled.
class ClassColumns {
public:
  ClassColumns(const Values& truth, const Samples& table, const ProbabilityOptions& options)
      : table_(table), lying_(table.rows() == 1 && truth.size() > 1),
        width_(lying_ ? 1 : table.columns()), classes_(options.classes) {
    requireSameRows("truth", truth.size(), "predictions", lying_ ? table.columns() : table.rows());
    present = classBalance(truth, {{}, options.missingTarget}).classes;
    require(width_ > 0, "the input is empty: the predictions have no columns");
    if (isSingle() && options.targetClass) {
      classes_ = {*options.targetClass};
      return;
    }
    const std::size_t count = std::max<std::size_t>(width_, 2);
    if (classes_.empty() && present.size() == count) classes_ = present;
    if (classes_.empty()) {
      require(present.front() >= 0 && present.back() < static_cast<Label>(count),
              "cannot tell which class each of the {} columns is for, with {} labels from {} to "
              "{}: set the option `classes`",
              width_, present.size(), present.front(), present.back());
      for (std::size_t column = 0; column < count; ++column)
        classes_.push_back(static_cast<Label>(column));
    }
    requireClassPerColumn(classes_, count);
  }

  bool isSingle() const { return width_ == 1; }
  std::size_t width() const { return width_; }
  /// The class of the last column.
  Label positive() const { return classes_.back(); }
  double cell(std::size_t row, std::size_t column) const {
    return lying_ ? table_(0, row) : table_(row, column);
  }
  double scoreOf(std::size_t row, Label label) const {
    const auto found = std::find(classes_.begin(), classes_.end(), label);
    if (found == classes_.end()) return 0;
    if (isSingle()) return label == positive() ? cell(row, 0) : 1 - cell(row, 0);
    return cell(row, static_cast<std::size_t>(found - classes_.begin()));
  }

  /// The labels in the truth.
  std::vector<Label> present;

private:
  const Samples& table_;
  /// Whether the table is one row vector, with a cell per sample.
  bool lying_;
  std::size_t width_;
  std::vector<Label> classes_;
};

/// The probability of what happened, from each class's probability.
template <class ProbabilityOf>
double probabilityOfTruth(Label truth, const std::optional<Label>& target, ProbabilityOf of) {
  if (!target) return of(truth);
  return truth == *target ? of(*target) : 1 - of(*target);
}

double shareOf(const ClassBalance& balance, Label label) {
  double own = 0, total = 0;
  for (std::size_t i = 0; i < balance.classes.size(); ++i) {
    total += balance.counts[i];
    if (balance.classes[i] == label) own = balance.counts[i];
  }
  return own / total;
}

double areaUnderCurve(const Values& truth, const ClassColumns& columns, Label positive,
                      const MetricOptions& options) {
  struct Point {
    double score, positives, negatives;
  };
  std::vector<Point> points;
  forEachScoredRow(truth, truth, options, [&](const ScoredRow& row) {
    const double score = columns.scoreOf(row.index, positive);
    require(std::isfinite(score), "NaN or infinity in row {} of the predictions", row.index);
    const bool hit = row.trueLabel() == positive;
    points.push_back({score, hit ? row.weight : 0, hit ? 0 : row.weight});
  });
  std::sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.score < b.score; });
  double area = 0, positives = 0, negatives = 0;
  for (auto point = points.begin(); point != points.end();) {
    Point tie{point->score, 0, 0};
    for (; point != points.end() && point->score == tie.score; ++point) {
      tie.positives += point->positives;
      tie.negatives += point->negatives;
    }
    area += tie.positives * (negatives + tie.negatives / 2);
    positives += tie.positives;
    negatives += tie.negatives;
  }
  require(positives > 0 && negatives > 0,
          "ROC AUC is undefined with one class only: it needs rows of class {} and rows of another",
          positive);
  return area / (positives * negatives);
}

} // namespace

ProbabilityReport probabilityReport(const Values& truth, const Samples& probabilities,
                                    const ProbabilityOptions& options) {
  const ClassColumns columns(truth, probabilities, options);
  const double epsilon = probabilities.isSinglePrecision() ? FLT_EPSILON : DBL_EPSILON;
  const auto clipped = [&](Label label, auto of) {
    return std::clamp(probabilityOfTruth(label, options.targetClass, of), epsilon, 1 - epsilon);
  };
  std::optional<ClassBalance> training;
  if (!options.trainingTruth.empty())
    training =
        classBalance(options.trainingTruth, {options.trainingWeights, options.missingTarget});

  double logs = 0, logShares = 0, squares = 0;
  std::size_t unnormalised = 0;
  const ScoredTotal total = forEachScoredRow(truth, truth, options, [&](const ScoredRow& row) {
    double sum = 0;
    for (std::size_t column = 0; column < columns.width(); ++column) {
      requireProbability(columns.cell(row.index, column), row.index);
      sum += columns.cell(row.index, column);
    }
    unnormalised += !columns.isSingle() && std::abs(sum - 1) > 1e-3;
    const double p =
        clipped(row.trueLabel(), [&](Label of) { return columns.scoreOf(row.index, of); });
    logs += row.weight * std::log(p);
    squares += row.weight * (1 - p) * (1 - p);
    if (training)
      logShares += row.weight * std::log(clipped(row.trueLabel(),
                                                 [&](Label of) { return shareOf(*training, of); }));
  });

  ProbabilityReport report{.rows = total.rows,
                           .logScore = logs / total.weight,
                           .rmse = std::sqrt(squares / total.weight)};
  if (training) report.lift = (logs - logShares) / total.weight;
  if (unnormalised > 0)
    report.warnings.push_back(
        fmt::format("The probabilities of {} rows do not sum to 1, so these scores mean little.",
                    unnormalised));
  return report;
}

double rocAuc(const Values& truth, const Samples& scores, const ProbabilityOptions& options) {
  const ClassColumns columns(truth, scores, options);
  if (options.targetClass || columns.isSingle())
    return areaUnderCurve(truth, columns, options.targetClass.value_or(columns.positive()),
                          options);
  if (columns.width() == 2 && columns.present.size() == 2)
    return areaUnderCurve(truth, columns, columns.present.back(), options);
  double sum = 0;
  for (const Label label : columns.present) sum += areaUnderCurve(truth, columns, label, options);
  return sum / static_cast<double>(columns.present.size());
}

Likeliest likeliest(const Samples& probabilities, const std::vector<Label>& classes) {
  requireFinite(probabilities, "the probabilities");
  require(probabilities.columns() > 1,
          "the likeliest class needs a column for each class, not one");
  if (!classes.empty()) requireClassPerColumn(classes, probabilities.columns());
  Likeliest result;
  std::vector<double> cells(probabilities.columns());
  for (std::size_t row = 0; row < probabilities.rows(); ++row) {
    probabilities.readRow(row, cells.data());
    const auto best = std::max_element(cells.begin(), cells.end());
    const Label column = best - cells.begin();
    result.labels.push_back(static_cast<double>(classes.empty() ? column : classes[column]));
    result.probabilities.push_back(*best);
  }
  return result;
}

} // namespace leakproof
