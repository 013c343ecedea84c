#include "runtime/selection/fitting.h"

#include "runtime/core/input.h"
#include "runtime/selection/usable_rows.h"

namespace leakproof {
namespace {

std::string placeOf(const Attempt& attempt) {
  return fmt::format("model '{}'{}", attempt.model,
                     attempt.fold ? fmt::format(" in fold {}", *attempt.fold + 1) : "");
}

template <class Call>
auto callModel(const Attempt& attempt, const char* step, Call call) {
  const auto error = [&](const char* cause) {
    return ModelError(fmt::format("{} failed to {}: {}", placeOf(attempt), step, cause),
                      attempt.fold);
  };
  try {
    return call();
  } catch (const std::exception& cause) {
    std::throw_with_nested(error(cause.what()));
  } catch (...) {
    std::throw_with_nested(error("it threw something that is not a std::exception"));
  }
}

void complete(Prediction& prediction, const Dataset& data, const Indices& rows,
              const std::vector<Label>& trainingClasses) {
  const Samples& table = prediction.probabilities;
  if (table.rows() > 0) {
    require(data.task == Task::Classification,
            "it returned a matrix, but only classification takes probabilities");
    requireSameRows("input", rows.size(), "probabilities", table.rows());
    if (prediction.classes.empty()) {
      const Indices columns = allRows(table.columns());
      prediction.classes = trainingClasses;
      if (trainingClasses.size() != columns.size()) {
        prediction.classes.assign(columns.begin(), columns.end());
        require(std::includes(prediction.classes.begin(), prediction.classes.end(),
                              trainingClasses.begin(), trainingClasses.end()),
                "it returned {} probabilities per row for {} classes; name them in a Prediction",
                columns.size(), trainingClasses.size());
      }
    }
    Likeliest best = likeliest(table, prediction.classes);
    if (prediction.values.empty()) prediction.values = std::move(best.labels);
  }
  requireSameRows("input", rows.size(), "predictions", prediction.values.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    require(std::isfinite(prediction.values[i]), "it returned NaN or infinity for row {}", rows[i]);
    if (data.task == Task::Classification) toLabel(prediction.values[i], "the prediction", rows[i]);
  }
}

} // namespace

RowMask::RowMask(const RowFilter& filter, const Dataset& data, const Indices& rows) {
  if (!filter) return;
  kept_.resize(rowCount(data));
  for (const std::size_t row : rows) kept_[row] = filter(row);
}

Indices RowMask::keep(Indices rows) const {
  if (!kept_.empty()) std::erase_if(rows, [&](std::size_t row) { return !kept_[row]; });
  return rows;
}

ClassBalance balanceOf(const Dataset& data, const Indices& rows) {
  if (data.task != Task::Classification || rows.empty()) return {};
  const std::vector<double> labels = data.targets.select(rows);
  ClassBalance balance = classBalance(labels, {data.weights.select(rows)});
  if (data.weights.empty()) return balance;
  // A class whose rows all weigh nothing still reaches the model, and needs its column.
  const std::vector<Label> all = classBalance(labels).classes;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < balance.classes.size() && balance.classes[i] == all[i]) continue;
    balance.classes.insert(balance.classes.begin() + static_cast<std::ptrdiff_t>(i), all[i]);
    balance.counts.insert(balance.counts.begin() + static_cast<std::ptrdiff_t>(i), 0);
  }
  return balance;
}

detail::Predictor fitOn(const Dataset& data, const Model& model, const Indices& rows,
                        const ClassBalance& balance, std::uint64_t seed, const Attempt& attempt) {
  if (rows.empty()) refuse("{} has no rows to train on: check its filter", placeOf(attempt));
  if (balance.classes.size() == 1)
    refuse("{} has one class only to train on: every target is {}", placeOf(attempt),
           balance.classes[0]);
  return callModel(attempt, "fit", [&] { return model.fit({data, rows, balance.classes, seed}); });
}

Scored predictOn(const Dataset& data, const detail::Predictor& predictor, Indices rows,
                 std::size_t trainingRows, ClassBalance training, const Attempt& attempt) {
  if (rows.empty())
    refuse("{} has no rows to score: check its filter, or use fewer folds", placeOf(attempt));
  Prediction prediction = callModel(attempt, "predict", [&] {
    Prediction answer = predictor(data.features, rows);
    complete(answer, data, rows, training.classes);
    return answer;
  });
  Scored scored{
      {},           data.targets.select(rows), data.weights.select(rows), std::move(prediction),
      trainingRows, std::move(training)};
  scored.rows = std::move(rows);
  return scored;
}

Scored runFold(const Dataset& data, const Model& model, const RowMask& mask, Fold fold,
               std::uint64_t seed, std::optional<std::size_t> index) {
  const Attempt attempt{model.name, index};
  const Indices train = mask.keep(std::move(fold.train));
  const ClassBalance balance = balanceOf(data, train);
  return predictOn(data, fitOn(data, model, train, balance, seed, attempt),
                   mask.keep(std::move(fold.test)), train.size(), balance, attempt);
}

double measure(const Metric& metric, const Scored& scored, const Attempt& attempt) {
  try {
    const double value = metric.score(scored);
    require(!std::isnan(value),
            "it is NaN on these {} rows; use larger folds, or Evaluation::pooled",
            scored.prediction.values.size());
    return value;
  } catch (const std::invalid_argument& cause) {
    refuse("cannot measure {} for {}: {}", metric.name, placeOf(attempt), cause.what());
  }
}

} // namespace leakproof
