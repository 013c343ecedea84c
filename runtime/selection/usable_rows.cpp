#include "runtime/selection/usable_rows.h"

#include "runtime/core/input.h"
#include "runtime/metrics/class_table.h"

#include <ostream>
#include <unordered_set>

namespace leakproof {
namespace {

void requireConsistent(const Dataset& data) {
  const std::size_t rows = rowCount(data);
  require(rows > 0, "the data set is empty");
  const char* counted = data.features.rows() > 0 ? "features" : "targets";
  if (!data.targets.empty() && data.targets.size() != rows)
    require(data.features.columns() != data.targets.size(),
            "the sizes differ: {} rows of features against {} of targets; if the samples are in "
            "columns, pass samplesInColumns(matrix)",
            rows, data.targets.size());
  for (const auto& [values, name] :
       {std::pair{&data.targets, "targets"}, {&data.weights, "weights"}, {&data.groups, "groups"}})
    if (!values->empty()) requireSameRows(counted, rows, name, values->size());
  require(data.timeSeries || data.gap == 0, "a gap needs a data set declared as a time series");
  requireRowsBelow(data.reserved, rows);
}

bool hasTarget(const Dataset& data, std::size_t row) {
  return data.targets.empty() || !isMissing(data.targets[row], data.missingTarget);
}

UsableRows withTargets(const Dataset& data, Indices rows) {
  const std::size_t missing =
      std::erase_if(rows, [&](std::size_t row) { return !hasTarget(data, row); });
  require(!rows.empty(), "the target is missing (NaN) in all {} rows", missing);
  return {std::move(rows), missing};
}

void requireScorable(const Dataset& data, const Indices& rows) {
  requireNoInfinity(data.features, rows, "the features");
  const bool supervised = data.task != Task::Clustering;
  require(!supervised || !data.targets.empty(),
          "the targets are empty, which only clustering allows");
  for (const std::size_t row : rows) {
    if (supervised)
      require(std::isfinite(data.targets[row]), "infinity in row {} of the targets", row);
    if (data.task == Task::Classification) toLabel(data.targets[row], "the target", row);
    if (!data.weights.empty()) requireWeight(data.weights[row], row);
  }
}

} // namespace

std::size_t rowCount(const Dataset& data) {
  for (const std::size_t rows : {data.features.rows(), data.targets.size(), data.groups.size()})
    if (rows > 0) return rows;
  return 0;
}

std::ostream& operator<<(std::ostream& out, const Dataset& data) {
  return out << rowCount(data) << " rows of " << data.features.columns() << " features";
}

UsableRows usableRows(const Dataset& data) {
  requireConsistent(data);
  Indices rows = allRows(rowCount(data));
  if (!data.reserved.empty()) {
    std::vector<bool> reserved(rows.size());
    for (const std::size_t row : data.reserved) reserved[row] = true;
    std::erase_if(rows, [&](std::size_t row) { return reserved[row]; });
    require(!rows.empty(), "all {} rows are reserved", reserved.size());
    // A time series loses the rows next to its reserved end; elsewhere a shared group is a mistake.
    if (data.timeSeries) {
      const std::size_t start = *std::min_element(data.reserved.begin(), data.reserved.end());
      for (const std::size_t row : rows)
        require(row < start || !hasTarget(data, row),
                "the reserved rows of a time series must be its last, but row {} comes later", row);
      purge(data, rows, data.reserved);
      require(!rows.empty(),
              "no rows come before the reserved part of the time series and its gap");
    }
  }
  UsableRows usable = withTargets(data, std::move(rows));
  if (!data.reserved.empty()) requireSeparate(data, {usable.rows, data.reserved});
  return usable;
}

UsableRows learnableRows(const Dataset& data) {
  UsableRows usable = usableRows(data);
  requireScorable(data, usable.rows);
  if (data.task == Task::Classification) {
    const double first = data.targets[usable.rows[0]];
    require(std::any_of(usable.rows.begin(), usable.rows.end(),
                        [&](std::size_t row) { return data.targets[row] != first; }),
            "there is one class only: every target is {}", first);
  }
  return usable;
}

UsableRows reservedRows(const Dataset& data) {
  requireConsistent(data);
  require(!data.reserved.empty(), "the data set has no reserved rows: set Dataset::reserved");
  Indices rows = data.reserved;
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  UsableRows reserved = withTargets(data, std::move(rows));
  requireScorable(data, reserved.rows);
  return reserved;
}

void purge(const Dataset& data, Indices& training, const Indices& heldOut) {
  if (heldOut.empty()) return;
  if (data.timeSeries) {
    const std::size_t start = *std::min_element(heldOut.begin(), heldOut.end());
    std::erase_if(training,
                  [&](std::size_t row) { return row >= start || start - row <= data.gap; });
  }
  if (data.groups.empty()) return;
  const auto groupOf = [&](std::size_t row) { return toLabel(data.groups[row], "the group", row); };
  std::unordered_set<Label> groups;
  for (const std::size_t row : heldOut) groups.insert(groupOf(row));
  std::erase_if(training, [&](std::size_t row) { return groups.contains(groupOf(row)); });
}

void requireSeparate(const Dataset& data, const Fold& fold) {
  std::vector<bool> heldOut(rowCount(data));
  requireRowsBelow(fold.train, heldOut.size());
  requireRowsBelow(fold.test, heldOut.size());
  for (const std::size_t row : fold.test) heldOut[row] = true;
  for (const std::size_t row : fold.train)
    require(!heldOut[row], "row {} is both trained on and held out", row);
  Indices kept = fold.train;
  purge(data, kept, fold.test);
  if (kept.size() == fold.train.size()) return;
  refuse("training row {} {}; makeFolds and splitRows keep them apart",
         *std::mismatch(kept.begin(), kept.end(), fold.train.begin()).second,
         data.timeSeries ? "is not before the held-out rows of the time series and their gap, or "
                           "shares their group"
                         : "shares its group with a held-out row");
}

std::vector<Indices> rowsByLabel(const Values& values, const Indices& rows, const char* what) {
  std::vector<Indices> parts;
  ClassTable<std::optional<std::size_t>> partOf;
  const std::vector<double> labels = values.select(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto& part = partOf[toLabel(labels[i], what, rows[i])];
    if (!part) {
      part = parts.size();
      parts.emplace_back();
    }
    parts[*part].push_back(rows[i]);
  }
  return parts;
}

} // namespace leakproof
