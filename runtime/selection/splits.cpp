#include "leakproof/splits.h"

#include "runtime/core/input.h"
#include "runtime/selection/usable_rows.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace leakproof {
namespace {

bool isStratified(const Dataset& data, const SamplingOptions& options) {
  return options.stratify && data.task == Task::Classification && !data.targets.empty();
}

/// The rows of each class, shuffled if asked; all rows as one when not stratifying.
std::vector<Indices> strataOf(const Dataset& data, const Indices& rows,
                              const SamplingOptions& options, Random& random) {
  std::vector<Indices> strata = isStratified(data, options)
                                    ? rowsByLabel(data.targets, rows, "the target")
                                    : std::vector<Indices>{rows};
  if (options.shuffle)
    for (Indices& stratum : strata) random.shuffle(stratum);
  return strata;
}

Indices without(const Indices& rows, const Indices& taken) {
  Indices rest;
  std::set_difference(rows.begin(), rows.end(), taken.begin(), taken.end(),
                      std::back_inserter(rest));
  return rest;
}

/// `count` rows, each stratum giving its share from its end.
Indices sampleRows(const Dataset& data, const Indices& rows, std::size_t count,
                   const SamplingOptions& options, Random& random) {
  if (data.timeSeries) return {rows.end() - static_cast<std::ptrdiff_t>(count), rows.end()};
  Indices taken;
  // A random start decides which strata get their share rounded up.
  std::size_t owed = options.shuffle ? random.below(rows.size()) : rows.size() / 2;
  for (const Indices& stratum : strataOf(data, rows, options, random)) {
    owed += stratum.size() * count;
    taken.insert(taken.end(), stratum.end() - static_cast<std::ptrdiff_t>(owed / rows.size()),
                 stratum.end());
    owed %= rows.size();
  }
  std::sort(taken.begin(), taken.end());
  return taken;
}

/// Whole groups that come near `count` rows, leaving `spare` groups for the other parts.
Indices sampleGroups(const Dataset& data, const Indices& rows, std::size_t count, std::size_t spare,
                     const SamplingOptions& options, Random& random) {
  std::vector<Indices> groups = rowsByLabel(data.groups, rows, "the group");
  require(groups.size() > spare, "there are too few groups to give each part one");
  if (options.shuffle) random.shuffle(groups);
  Indices taken;
  do {
    taken.insert(taken.end(), groups.back().begin(), groups.back().end());
    groups.pop_back();
  } while (groups.size() > spare && taken.size() + groups.back().size() / 2 < count);
  std::sort(taken.begin(), taken.end());
  return taken;
}

std::size_t cappedSize(const Indices& rows, const SamplingOptions& options) {
  return options.maxRows == 0 ? rows.size() : std::min(rows.size(), options.maxRows);
}

Indices capped(const Dataset& data, const Indices& rows, const SamplingOptions& options,
               Random& random) {
  const std::size_t count = cappedSize(rows, options);
  return count == rows.size() ? rows : sampleRows(data, rows, count, options, random);
}

/// The fold of each row, by row number.
using Assignment = std::vector<std::uint32_t>;

/// Folds get their turns in a ring that runs on from one stratum to the next, which keeps both the
/// folds' sizes and each class's counts within one.
Assignment dealRows(const std::vector<Indices>& strata, std::size_t folds, std::size_t size) {
  Assignment foldOf(size);
  std::size_t turn = 0;
  for (const Indices& stratum : strata) {
    auto row = stratum.begin();
    for (std::size_t fold = 0; fold < folds; ++fold) {
      const bool extra = (fold + folds - turn) % folds < stratum.size() % folds;
      for (std::size_t left = stratum.size() / folds + extra; left > 0; --left)
        foldOf[*row++] = static_cast<std::uint32_t>(fold);
    }
    turn = (turn + stratum.size()) % folds;
  }
  return foldOf;
}

/// Largest first, each group goes to the fold that is shortest of its classes. `jitter` blurs that
/// order, since repeats would otherwise be alike.
Assignment dealGroups(const Dataset& data, std::vector<Indices> groups, std::size_t folds,
                      const SamplingOptions& options, bool jitter, Random& random) {
  if (options.shuffle) random.shuffle(groups);
  const bool stratified = isStratified(data, options);
  std::vector<std::map<Label, double>> counts(groups.size());
  std::map<Label, double> totals;
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::size_t row : groups[group]) {
      const Label label = stratified ? toLabel(data.targets[row], "the target", row) : 0;
      ++counts[group][label];
      ++totals[label];
    }
    order.emplace_back(-static_cast<double>(groups[group].size()) * (jitter ? random.uniform() : 1),
                       group);
  }
  std::sort(order.begin(), order.end());

  Assignment foldOf(rowCount(data));
  std::map<Label, std::vector<double>> held;
  for (const auto& [label, total] : totals) held[label].resize(folds);
  Indices sizes(folds);
  for (const auto& [rank, group] : order) {
    std::vector<std::pair<double, std::size_t>> crowding;
    for (const std::size_t size : sizes) crowding.emplace_back(0, size);
    for (const auto& [label, count] : counts[group]) {
      const std::vector<double>& inFold = held[label];
      const double share = count / totals[label];
      for (std::size_t fold = 0; fold < folds; ++fold) crowding[fold].first += share * inFold[fold];
    }
    const auto fold = std::min_element(crowding.begin(), crowding.end()) - crowding.begin();
    for (const auto& [label, count] : counts[group]) held[label][fold] += count;
    sizes[fold] += groups[group].size();
    for (const std::size_t row : groups[group]) foldOf[row] = static_cast<std::uint32_t>(fold);
  }
  return foldOf;
}

Folds forwardFolds(const Dataset& data, const Indices& rows, const FoldOptions& options) {
  require(options.repeats == 1, "a time series has one order, so its folds cannot be repeated");
  const std::size_t room = rows.size() - 1 - std::min(rows.size() - 1, data.gap);
  const std::size_t folds = options.folds == leaveOneOut ? room : options.folds;
  require(folds > 0 && folds <= room,
          "more folds than rows: {} rows with a gap of {} allow {} forward folds", rows.size(),
          data.gap, room);
  const std::size_t size = options.folds == leaveOneOut ? 1 : rows.size() / (folds + 1);
  // The folds may outlive the caller's data.
  Dataset rules({}, {}, data.task);
  rules.groups = data.groups.toVector();
  rules.timeSeries = true;
  rules.gap = data.gap;
  const auto make = [rules, rows, folds, size](std::size_t index) {
    const auto start = rows.end() - static_cast<std::ptrdiff_t>((folds - index) * size);
    Fold fold{{rows.begin(), start}, {start, start + static_cast<std::ptrdiff_t>(size)}};
    purge(rules, fold.train, fold.test);
    require(!fold.train.empty(),
            "forward fold {} has no rows to train on: use fewer folds or a smaller gap", index + 1);
    return fold;
  };
  make(0);
  const std::string gap = data.gap ? fmt::format(" with a gap of {} rows", data.gap) : "";
  return {folds, 1, fmt::format("{} forward folds{}", folds, gap), make};
}

} // namespace

Folds::Folds(std::vector<Fold> folds)
    : perRepeat_(folds.size()), repeats_(1),
      description_(fmt::format("{} given folds", perRepeat_)),
      make_([folds = std::move(folds)](std::size_t index) { return folds[index]; }) {
  require(perRepeat_ > 0, "the list of folds is empty");
}

Folds::Folds(std::size_t perRepeat, std::size_t repeats, std::string description,
             std::function<Fold(std::size_t)> make)
    : perRepeat_(perRepeat), repeats_(repeats), description_(std::move(description)),
      make_(std::move(make)) {}

Fold Folds::operator[](std::size_t index) const {
  require(index < size(), "there is no fold {} among {}", index, size());
  return make_(index);
}

Folds foldsOver(const Dataset& data, const Indices& usable, const FoldOptions& options) {
  require(options.folds >= 2, "at least 2 folds are needed, not {}", options.folds);
  require(options.repeats >= 1, "at least 1 repeat is needed");
  require(options.shuffle || options.repeats == 1, "repeats without shuffling would all be alike");
  Random random(options.seed);
  Indices rows = capped(data, usable, options, random);
  if (data.timeSeries) return forwardFolds(data, rows, options);

  const bool grouped = !data.groups.empty();
  const auto groups =
      grouped ? rowsByLabel(data.groups, rows, "the group") : std::vector<Indices>{};
  const std::size_t units = grouped ? groups.size() : rows.size();
  const std::size_t folds =
      options.folds == leaveOneOut ? std::max<std::size_t>(units, 2) : options.folds;
  require(folds <= units, "more folds than {0}: {1} folds of {2} {0}", grouped ? "groups" : "rows",
          folds, units);

  std::vector<Assignment> repeats;
  for (std::size_t repeat = 0; repeat < options.repeats; ++repeat)
    repeats.push_back(grouped
                          ? dealGroups(data, groups, folds, options, repeat > 0, random)
                          : dealRows(strataOf(data, rows, options, random), folds, rowCount(data)));

  std::string description =
      folds == units
          ? fmt::format("leave-one-{}out", grouped ? "group-" : "")
          : fmt::format("{} {}{}folds", folds, isStratified(data, options) ? "stratified " : "",
                        grouped ? "grouped " : "");
  if (options.repeats > 1) description += fmt::format(", repeated {} times", options.repeats);
  return {folds, options.repeats, description,
          [rows = std::move(rows), repeats = std::move(repeats), folds](std::size_t index) {
            const Assignment& foldOf = repeats[index / folds];
            const std::size_t held = index % folds;
            Fold fold;
            fold.train.reserve(rows.size());
            for (const std::size_t row : rows)
              (foldOf[row] == held ? fold.test : fold.train).push_back(row);
            return fold;
          }};
}

Folds makeFolds(const Dataset& data, const FoldOptions& options) {
  return foldsOver(data, usableRows(data).rows, options);
}

Split splitOver(const Dataset& data, const Indices& usable, std::size_t dev, std::size_t test,
                const SamplingOptions& options) {
  Random random(options.seed);
  Split split;
  split.train = capped(data, usable, options, random);
  const auto take = [&](std::size_t count, std::size_t partsLeft) {
    if (count == 0) return Indices{};
    require(count < split.train.size(), "holding out {} and {} of {} rows leaves none to train on",
            dev, test, cappedSize(usable, options));
    const Indices taken = data.groups.empty() || data.timeSeries
                              ? sampleRows(data, split.train, count, options, random)
                              : sampleGroups(data, split.train, count, partsLeft, options, random);
    split.train = without(split.train, taken);
    purge(data, split.train, taken);
    require(!split.train.empty(), "the gap or the groups leave no rows to train on");
    return taken;
  };
  split.test = take(test, dev > 0 ? 2 : 1);
  split.dev = take(dev, 1);
  return split;
}

Split splitRows(const Dataset& data, const SplitOptions& options) {
  require(options.dev >= 0 && options.test > 0 && options.dev + options.test < 1,
          "the shares are {} for dev and {} for test: test must be over 0, and the sum under 1",
          options.dev, options.test);
  const Indices rows = usableRows(data).rows;
  const auto rowsFor = [size = static_cast<double>(cappedSize(rows, options))](double share) {
    // 0.07 * 100 is a hair over 7, and must not round up to 8.
    return static_cast<std::size_t>(std::ceil(share * size * (1 - 1e-12)));
  };
  return splitOver(data, rows, rowsFor(options.dev), rowsFor(options.test), options);
}

} // namespace leakproof
