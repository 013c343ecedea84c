#include "tool/confirm/experiments/sides.h"

#include "tool/confirm/experiments/site.h"

#include <algorithm>
#include <unordered_set>

namespace leakproof::confirm {
namespace {

class Judge {
public:
  Judge(const Records& control, const Numbers& truths) : control_(control), truths_(truths) {}

  std::size_t rowsAt(const Point& point) const {
    for (const Table& table : control_.tables(point.probe))
      if (table.rows > 0) return table.rows;
    return 0;
  }

  /// A row may have several truths.
  bool mayBeHeldOut(const Point& point) const {
    return rowsAt(point) > 0 && truths_.size() % rowsAt(point) == 0;
  }

  bool isHeldOut(const Point& point) const {
    bool hasLabels = false;
    for (const std::size_t part : partsAt(point))
      hasLabels |= point.parts[part].content == probes::Content::Labels &&
                   control_.tables(point.probe)[part].columns() == 1;
    return rowsAt(point) == truths_.size() && (!hasLabels || hasTruths(point));
  }

  /// Whether the first has the leading table of the second, and more that are as long.
  bool extends(const Point& first, const Point& second) const {
    return rowsAt(second) > 0 && rowsAt(first) == rowsAt(second) &&
           partsAt(first).size() > partsAt(second).size() &&
           std::ranges::count(first.parts, second.parts[0].name, &probes::Part::name) > 0;
  }

  /// Whether all the held-out rows are among those of the point.
  bool includes(const Point& point, const Point& heldOut) const {
    const Table all = inputsAt(point), part = inputsAt(heldOut);
    std::unordered_set<std::string_view> rows;
    for (std::size_t row = 0; row < all.rows; ++row) rows.insert(all.bytesOf(row));
    // Rows of a few codes each meet by chance.
    return part.rows > 0 && (2 * rows.size() > all.rows || all.rows == part.rows) &&
           std::ranges::all_of(upTo(part.rows),
                               [&](std::size_t row) { return rows.contains(part.bytesOf(row)); });
  }

private:
  /// Those that have the point's number of rows.
  Indices partsAt(const Point& point) const {
    const Tables& tables = control_.tables(point.probe);
    Indices parts = upTo(std::min(tables.size(), point.parts.size()));
    std::erase_if(parts, [&](std::size_t part) { return tables[part].rows != rowsAt(point); });
    return parts;
  }

  bool hasTruths(const Point& point) const {
    for (const std::size_t part : partsAt(point))
      for (const Table& table = control_.tables(point.probe)[part];
           const std::size_t column : upTo(table.columns()))
        if (const Numbers values = table.column(column);
            risesAlike(values, truths_) || isRecoding(values, truths_))
          return true;
    return false;
  }

  Table inputsAt(const Point& point) const {
    Table joined;
    for (const std::size_t part : partsAt(point))
      if (const Table& table = control_.tables(point.probe)[part];
          point.parts[part].content != probes::Content::Labels)
        joined.append(table, upTo(table.columns()));
    return joined;
  }

  const Records& control_;
  const Numbers& truths_;
};

} // namespace

void settleSides(probes::PipelineProbes& probes, const Records& control, const Numbers& truths) {
  const Judge judge(control, truths);
  for (Point* side : {&probes.heldOutCut, &probes.heldOut, &probes.heldOutLabels, &probes.scored})
    if (!judge.mayBeHeldOut(*side)) *side = {};
  const std::size_t loaded = judge.rowsAt(probes.rows);
  // The predictions of all folds may be scored at once, and a table of all rows is no side.
  if (probes.isCrossValidated && loaded > 0 && truths.size() >= loaded) {
    for (Point* side : {&probes.heldOutCut, &probes.heldOut, &probes.heldOutLabels,
                        &probes.trainingCut, &probes.training})
      if (judge.rowsAt(*side) == truths.size()) *side = {};
    return;
  }

  if (!probes.heldOut)
    for (const std::vector<Point>* candidates : {&probes.usedInTraining, &probes.usedLater})
      for (const Point& candidate : *candidates)
        if (judge.isHeldOut(candidate)) probes.heldOut = candidate;
  // A window and the value after it may not have been seen to be one row.
  for (Point* side : {&probes.training, &probes.heldOut})
    for (const std::vector<Point>* candidates : {&probes.usedInTraining, &probes.usedLater})
      for (const Point& candidate : *candidates)
        if (probes.isSeries && judge.extends(candidate, *side)) *side = candidate;
  if (!probes.heldOut || probes.sharesRows) return;

  const std::size_t heldOut = judge.rowsAt(probes.heldOut);
  // Where the data has its rows twice, a true training side can have all of the held-out ones.
  const auto isOtherTable = [&](const Point& point) {
    const std::size_t rows = judge.rowsAt(point);
    return (rows == heldOut || rows + heldOut > loaded) && !probes.otherRows &&
           (judge.includes(point, probes.heldOut) || judge.includes(point, probes.heldOutCut));
  };
  const auto mayTrain = [&](const Point& point) {
    const std::size_t rows = judge.rowsAt(point);
    return !isOtherTable(point) && !judge.isHeldOut(point) &&
           (probes.otherRows || probes.copiesRows || loaded == 0 || rows < loaded);
  };
  for (Point* side : {&probes.trainingCut, &probes.training})
    if (isOtherTable(*side)) *side = {};
  // A learner may take its rows class by class, and the rows of one class can pass for a side.
  const bool isPlaced = judge.rowsAt(probes.training) > 0;
  for (const Point& candidate : probes.usedInTraining)
    if (mayTrain(candidate) && (!isPlaced || probes.copiesRows) &&
        judge.rowsAt(candidate) > judge.rowsAt(probes.training))
      probes.training = candidate;
}

} // namespace leakproof::confirm
