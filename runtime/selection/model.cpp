#include "leakproof/model.h"

#include "leakproof/metrics.h"
#include "runtime/core/input.h"

#include <numeric>
#include <ostream>

namespace leakproof {

Prediction::Prediction(const Values& answers, const Samples& table, std::vector<Label> columns)
    : values(answers.toVector()), probabilities(table.select(allRows(table.rows()))),
      classes(std::move(columns)) {}

Prediction detail::predictionOf(Strided output, Layout layout, std::size_t rows) {
  const bool isVector = output.rows == 1 || output.columns == 1;
  // For one row, a vector of several cells can only be that row's probabilities.
  if (isVector && (rows > 1 || output.rows * output.columns == 1))
    return Prediction(Values(std::move(output)));
  return Prediction({}, Samples(std::move(output), layout));
}

Model majorityModel() {
  Model model;
  model.name = "majority";
  model.fit = [](const detail::Training& training) -> detail::Predictor {
    const Task task = training.data.task;
    const std::vector<double> targets = training.data.targets.select(training.rows);
    const MetricOptions options{training.data.weights.select(training.rows)};
    const double answer = majorityAnswer(targets, task, options);
    ClassBalance balance;
    if (task == Task::Classification) balance = classBalance(targets, options);
    const double total = std::accumulate(balance.counts.begin(), balance.counts.end(), 0.0);
    for (double& count : balance.counts) count /= total;
    return [answer, balance](const Samples&, const Indices& rows) {
      const std::vector<double> answers(rows.size(), answer);
      if (balance.classes.empty()) return Prediction(answers);
      return Prediction(answers, std::vector(rows.size(), balance.counts), balance.classes);
    };
  };
  return model;
}

std::ostream& operator<<(std::ostream& out, const Model& model) {
  return out << "model '" << model.name << "'";
}

} // namespace leakproof
