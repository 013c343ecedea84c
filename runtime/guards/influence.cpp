#include "leakproof/influence.h"

#include "leakproof/metrics.h"
#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/selection/usable_rows.h"

#include <array>

namespace leakproof {
namespace {

/// Ranges and medians ignore small changes, so values go past one extreme or the other.
enum class Push { Up, Down, Either };

/// Changes `cells[row * stride]` for each of `rows`. NaN stays, as an imputer may depend on where.
void pushPastExtremes(double* cells, std::size_t stride, std::size_t size, const Indices& rows,
                      Push push, Random& random) {
  double low = INFINITY, high = -INFINITY;
  for (std::size_t row = 0; row < size; ++row) {
    low = std::fmin(low, cells[row * stride]);
    high = std::fmax(high, cells[row * stride]);
  }
  const double range = high > low ? high - low : 1 + std::abs(high);
  for (const std::size_t row : rows) {
    if (std::isnan(cells[row * stride])) continue;
    const bool up = push == Push::Up || (push == Push::Either && random.below(2) == 0);
    const double distance = range * (1 + 9 * random.uniform());
    cells[row * stride] = up ? high + distance : low - distance;
  }
}

Dataset withFeaturesChanged(Dataset data, const Indices& rows, Push push, Random random) {
  const std::size_t size = data.features.rows(), width = data.features.columns();
  const Layout layout = data.features.layout();
  const bool inRows = layout == Layout::SamplesInRows;
  std::vector<double> cells(size * width);
  data.features.gather(allRows(size), cells.data());
  for (std::size_t column = 0; column < width; ++column)
    pushPastExtremes(&cells[inRows ? column * size : column], inRows ? 1 : width, size, rows, push,
                     random);
  const auto [height, across] = inRows ? std::pair(size, width) : std::pair(width, size);
  data.features =
      Samples(detail::strided(cells.data(), height, across, std::size_t{1}, height), layout)
          .select(allRows(size));
  return data;
}

Dataset withTargetsChanged(Dataset data, Indices rows, const std::vector<Label>& classes, Push push,
                           Random random) {
  if (data.targets.empty()) return data;
  std::vector<double> targets = data.targets.toVector();
  std::erase_if(rows, [&](std::size_t row) { return isMissing(targets[row], data.missingTarget); });
  if (classes.empty()) pushPastExtremes(targets.data(), 1, targets.size(), rows, push, random);
  // All to the first class, all to the last, or each to a class drawn at random.
  for (std::size_t i = 0; i < rows.size() && !classes.empty(); ++i) {
    const Label drawn = classes[random.below(classes.size())];
    targets[rows[i]] = static_cast<double>(push == Push::Up     ? classes.back()
                                           : push == Push::Down ? classes.front()
                                                                : drawn);
  }
  data.targets = std::move(targets);
  return data;
}

OutputChange changeBetween(const Samples& before, const Samples& after) {
  if (before.rows() != after.rows() || before.columns() != after.columns())
    return {before.rows() * before.columns(), NAN};
  OutputChange change;
  for (std::size_t row = 0; row < before.rows(); ++row)
    for (std::size_t column = 0; column < before.columns(); ++column) {
      const double a = before(row, column), b = after(row, column);
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      ++change.cells;
      change.largest = std::fmax(change.largest, std::abs(a - b));
    }
  return change;
}

} // namespace

Samples detail::copyOf(const Samples& table) { return table.select(allRows(table.rows())); }

Influence detail::influenceOn(const Dataset& data, const Fold& split, const Step& step,
                              const RunOptions& options) {
  usableRows(data);
  require(data.features.rows() > 0 && data.features.columns() > 0, "the features are empty");
  require(!split.train.empty() && !split.test.empty(), "a side of the split is empty");
  requireSeparate(data, split);
  const Indices everyRow = allRows(data.features.rows());
  std::vector<Label> classes;
  if (data.task == Task::Classification && !data.targets.empty())
    classes = classBalance(data.targets, {{}, data.missingTarget}).classes;
  const auto outputOn = [&](const Dataset& input) {
    const Samples output = step({input, everyRow, classes, options.seed});
    return output.rows() == everyRow.size() ? output.select(split.train) : output;
  };
  const Samples control = outputOn(data);
  require(control.rows() > 0 && control.columns() > 0, "the step's output is empty");

  constexpr std::array pushes = {Push::Up, Push::Down, Push::Either};
  const Random random(options.seed);
  std::vector<std::function<Dataset()>> trials = {
      [&] { return data; },
      [&] {
        return withTargetsChanged(withFeaturesChanged(data, split.train, Push::Either, random),
                                  split.train, classes, Push::Either, random);
      }};
  const std::size_t controls = trials.size();
  for (const Push push : pushes) {
    trials.emplace_back([&, push] { return withFeaturesChanged(data, split.test, push, random); });
    trials.emplace_back(
        [&, push] { return withTargetsChanged(data, split.test, classes, push, random); });
  }
  std::vector<OutputChange> changes(trials.size());
  parallelFor(trials.size(), options, [&](std::size_t trial) {
    changes[trial] = changeBetween(control, outputOn(trials[trial]()));
  });

  require(changes[0].cells == 0,
          "the step gives different outputs for the same input: seed it from Rows::seed");
  Influence result{split.test.size(), control.rows() * control.columns()};
  for (std::size_t trial = controls; trial < trials.size(); ++trial) {
    OutputChange& worst = (trial - controls) % 2 == 0 ? result.byFeatures : result.byTargets;
    if (changes[trial].cells > worst.cells) worst = changes[trial];
  }
  require(result.leaks() || changes[1].cells > 0,
          "the step's output does not change with the training rows either: it must read the rows "
          "that it is given, and return what training receives");
  return result;
}

} // namespace leakproof
