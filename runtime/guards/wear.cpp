#include "leakproof/wear.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/selection/fitting.h"
#include "runtime/selection/usable_rows.h"

namespace leakproof {

Wear testSetWear(const Dataset& data, const std::vector<Model>& settings,
                 const WearOptions& options) {
  require(!settings.empty(), "the list of settings is empty");
  require(options.testRows > 0 && options.freshRows > 0 && options.repeats > 0,
          "the test rows, the fresh rows and the repeats must each be at least 1");
  const Indices usable = learnableRows(data).rows;
  const Metric metric = options.metric.value_or(metric::usualFor(data.task));
  std::vector<RowMask> masks;
  for (const Model& setting : settings) masks.emplace_back(setting.filter, data, usable);

  Wear result{metric.name, settings.size(), options.testRows, options.freshRows,
              std::vector<Wear::Repeat>(options.repeats)};
  parallelFor(options.repeats, options, [&](std::size_t repeat) {
    SamplingOptions sampling = options;
    sampling.seed = seedFor(options.seed, repeat);
    const Split split = splitOver(data, usable, options.testRows, options.freshRows, sampling);
    Wear::Repeat& best = result.repeats[repeat];
    std::function<double(const Indices&)> scoreWinner;
    for (std::size_t setting = 0; setting < settings.size(); ++setting) {
      const Attempt attempt{settings[setting].name, repeat};
      const RowMask& mask = masks[setting];
      const Indices train = mask.keep(split.train);
      const ClassBalance balance = balanceOf(data, train);
      const auto scoreOn = [&data, &metric, &mask, attempt, balance, size = train.size(),
                            predictor =
                                fitOn(data, settings[setting], train, balance,
                                      seedFor(sampling.seed, 0), attempt)](const Indices& rows) {
        return measure(metric, predictOn(data, predictor, mask.keep(rows), size, balance, attempt),
                       attempt);
      };
      const double score = scoreOn(split.dev);
      if (scoreWinner && merit(metric, score) <= merit(metric, best.testScore)) continue;
      best = {setting, score};
      scoreWinner = scoreOn;
    }
    best.freshScore = scoreWinner(split.test);
  });

  std::vector<double> test, fresh, fall;
  for (const Wear::Repeat& repeat : result.repeats) {
    test.push_back(repeat.testScore);
    fresh.push_back(repeat.freshScore);
    fall.push_back(merit(metric, repeat.testScore - repeat.freshScore));
  }
  result.test = summarize(test);
  result.fresh = summarize(fresh);
  result.fall = summarize(fall);
  return result;
}

} // namespace leakproof
