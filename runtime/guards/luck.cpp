#include "leakproof/luck.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/selection/fitting.h"
#include "runtime/selection/usable_rows.h"

namespace leakproof {

SeedSpread seedSpread(const std::function<double(std::uint64_t)>& recipe,
                      const SeedSpreadOptions& options) {
  require(options.seeds >= 2, "a spread needs at least 2 seeds, not {}", options.seeds);
  SeedSpread result{options.metric ? options.metric->name : "score",
                    std::vector<std::uint64_t>(options.seeds), std::vector<double>(options.seeds)};
  parallelFor(options.seeds, options, [&](std::size_t index) {
    const std::uint64_t seed = result.seeds[index] = options.seed + index;
    result.scores[index] = recipe(seed);
    require(std::isfinite(result.scores[index]), "the score for seed {} is NaN or infinite", seed);
  });
  result.summary = summarize(result.scores);
  return result;
}

SeedSpread seedSpread(const Dataset& data, const Model& model, const SeedSpreadOptions& options) {
  const RowMask mask(model.filter, data, learnableRows(data).rows);
  SeedSpreadOptions settled = options;
  settled.metric = options.metric.value_or(metric::usualFor(data.task));
  return seedSpread(
      [&](std::uint64_t seed) {
        SplitOptions split = options;
        split.seed = seed;
        const std::size_t fold = seed - options.seed;
        return measure(*settled.metric,
                       runFold(data, model, mask, splitRows(data, split), seedFor(seed, 0), fold),
                       {model.name, fold});
      },
      settled);
}

} // namespace leakproof
