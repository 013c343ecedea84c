#include "leakproof/cross_validation.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/selection/fitting.h"
#include "runtime/selection/usable_rows.h"

namespace leakproof {
namespace {

/// Collects each model's folds as they are scored, then works out the totals and the warnings.
class Scoreboard {
public:
  template <class AnyModel>
  Scoreboard(const Dataset& data, const std::vector<AnyModel>& models, std::vector<Metric> metrics,
             std::size_t folds)
      : data_(data), metrics_(std::move(metrics)) {
    require(!models.empty(), "the list of models is empty");
    if (metrics_.empty()) metrics_.push_back(metric::usualFor(data.task));
    ModelScores blank{.folds = std::vector<Scored>(folds)};
    for (const Metric& metric : metrics_)
      blank.metrics.push_back({metric.name, metric.higherIsBetter, std::vector<double>(folds)});
    for (const AnyModel& model : models) result_.models.emplace_back(blank).name = model.name;
  }

  /// Safe to call on several threads, for different folds or models.
  void record(std::size_t model, std::optional<std::size_t> fold, Scored scored) {
    ModelScores& scores = result_.models[model];
    for (std::size_t i = 0; i < metrics_.size(); ++i)
      scores.metrics[i].values[fold.value_or(0)] =
          measure(metrics_[i], scored, {scores.name, fold});
    scores.folds[fold.value_or(0)] = std::move(scored);
  }

  Evaluation finish(const UsableRows& usable, const std::vector<RowMask>& masks,
                    const std::string& split, std::size_t foldsPerRepeat) {
    result_.task = data_.task;
    result_.foldsPerRepeat = foldsPerRepeat;
    std::vector<bool> scored(rowCount(data_));
    for (ModelScores& model : result_.models) {
      for (MetricScores& metric : model.metrics) metric.summary = summarize(metric.values);
      for (const Scored& fold : model.folds)
        for (const std::size_t row : fold.rows) scored[row] = true;
    }
    result_.rows = {static_cast<std::size_t>(std::count(scored.begin(), scored.end(), true)),
                    usable.missing};
    result_.description = fmt::format("{} rows of {} features; {}, scoring {} rows", scored.size(),
                                      data_.features.columns(), split, result_.rows.scored);
    if (!data_.reserved.empty())
      result_.description += fmt::format("; {} reserved", data_.reserved.size());
    if (usable.missing > 0)
      result_.description += fmt::format("; {} left out for a missing target", usable.missing);
    addWarnings(usable.rows, masks);
    return std::move(result_);
  }

private:
  void addWarnings(const Indices& rows, const std::vector<RowMask>& masks) {
    std::vector<std::string>& warnings = result_.warnings;
    if (data_.task == Task::Classification)
      if (const ClassBalance balance = classBalance(data_.targets.select(rows)); balance.imbalanced)
        warnings.push_back(balance.advice);
    const Indices first = masks[0].keep(rows);
    for (std::size_t model = 1; model < masks.size(); ++model)
      if (const Indices other = masks[model].keep(rows); other != first)
        warnings.push_back(fmt::format("'{}' and '{}' have different filters ({} and {} rows), so "
                                       "their scores cannot be compared.",
                                       result_.models[0].name, result_.models[model].name,
                                       first.size(), other.size()));
    for (const Metric& metric : metrics_)
      for (const std::string& warning : metric.warnings)
        if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
          warnings.push_back(warning);
  }

  const Dataset& data_;
  std::vector<Metric> metrics_;
  Evaluation result_;
};

/// A caller's folds, without the rows that have no target. Refuses any that would leak.
Folds vetted(const Dataset& data, const Indices& usable, const Folds& folds) {
  std::vector<bool> allowed(rowCount(data)), reserved(rowCount(data));
  for (const std::size_t row : usable) allowed[row] = true;
  for (const std::size_t row : data.reserved) reserved[row] = true;
  require(folds.size() > 0, "the list of folds is empty");
  for (std::size_t index = 0; index < folds.size(); ++index) {
    const Fold fold = folds[index];
    requireSeparate(data, fold);
    for (const Indices* side : {&fold.train, &fold.test})
      for (const std::size_t row : *side)
        require(!reserved[row], "fold {} uses row {}, which is reserved", index + 1, row);
  }
  return {folds.perRepeat(), folds.size() / folds.perRepeat(), folds.description(),
          [&folds, allowed](std::size_t index) {
            Fold fold = folds[index];
            for (Indices* side : {&fold.train, &fold.test})
              std::erase_if(*side, [&](std::size_t row) { return !allowed[row]; });
            return fold;
          }};
}

} // namespace

Scored Evaluation::pooled(std::size_t model) const {
  struct Place {
    std::size_t row, fold, index;
    auto operator<=>(const Place&) const = default;
  };
  const std::vector<Scored>& folds = models.at(model).folds;
  std::vector<Place> places;
  for (std::size_t fold = 0; fold < foldsPerRepeat; ++fold)
    for (std::size_t i = 0; i < folds[fold].rows.size(); ++i)
      places.push_back({folds[fold].rows[i], fold, i});
  std::sort(places.begin(), places.end());
  Scored all;
  for (const auto& [row, fold, index] : places) {
    const Scored& part = folds[fold];
    all.rows.push_back(row);
    all.prediction.values.push_back(part.prediction.values[index]);
    if (!part.truth.empty()) all.truth.push_back(part.truth[index]);
    if (!part.weights.empty()) all.weights.push_back(part.weights[index]);
  }
  return all;
}

Evaluation crossValidate(const Dataset& data, const std::vector<Model>& models,
                         const CrossValidationOptions& options) {
  const UsableRows usable = learnableRows(data);
  const Folds folds = options.customFolds ? vetted(data, usable.rows, *options.customFolds)
                                          : foldsOver(data, usable.rows, options);
  Scoreboard board(data, models, options.metrics, folds.size());
  std::vector<RowMask> masks;
  for (const Model& model : models) masks.emplace_back(model.filter, data, usable.rows);
  parallelFor(folds.size() * models.size(), options, [&](std::size_t job) {
    const std::size_t fold = job / models.size(), model = job % models.size();
    board.record(
        model, fold,
        runFold(data, models[model], masks[model], folds[fold], seedFor(options.seed, fold), fold));
  });
  return board.finish(usable, masks, folds.description(), folds.perRepeat());
}

Evaluation crossValidate(const Dataset& data, const Model& model,
                         const CrossValidationOptions& options) {
  return crossValidate(data, std::vector<Model>(1, model), options);
}

Evaluation crossValidate(const Dataset& data, std::initializer_list<Model> models,
                         const CrossValidationOptions& options) {
  return crossValidate(data, std::vector<Model>(models), options);
}

FittedModel fit(const Dataset& data, const Model& model, std::uint64_t seed) {
  const Indices usable = learnableRows(data).rows;
  const Indices rows = RowMask(model.filter, data, usable).keep(usable);
  return {model.name, model.filter,
          fitOn(data, model, rows, balanceOf(data, rows), seed, {model.name})};
}

Evaluation scoreFitted(const Dataset& data, const std::vector<FittedModel>& models,
                       const ScoreOptions& options) {
  const UsableRows training = learnableRows(data);
  UsableRows chosen = options.rows == Part::Training ? training : reservedRows(data);
  if (options.rows == Part::Both) {
    chosen.rows.insert(chosen.rows.end(), training.rows.begin(), training.rows.end());
    std::sort(chosen.rows.begin(), chosen.rows.end());
    chosen.missing += training.missing;
  }
  Scoreboard board(data, models, options.metrics, 1);
  std::vector<RowMask> masks;
  for (const FittedModel& model : models) {
    const Indices seen = RowMask(model.filter, data, training.rows).keep(training.rows);
    masks.emplace_back(options.useFilters ? model.filter : nullptr, data, chosen.rows);
    board.record(masks.size() - 1, {},
                 predictOn(data, model.predictor, masks.back().keep(chosen.rows), seen.size(),
                           balanceOf(data, seen), {model.name}));
  }
  const char* part = options.rows == Part::Reserved   ? "the reserved rows"
                     : options.rows == Part::Training ? "the training rows"
                                                      : "the training and reserved rows";
  Evaluation result = board.finish(chosen, masks, part, 1);
  if (options.rows != Part::Reserved)
    result.warnings.emplace_back(
        "This score includes training rows, so it overstates how a model does on new ones.");
  return result;
}

} // namespace leakproof
