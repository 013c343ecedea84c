#include "leakproof/data_checks.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/core/statistics.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstring>

namespace leakproof {
namespace {

/// A feature that varies, and how to bring it to the unit in which distances are measured.
struct Axis {
  std::size_t column = 0;
  double centre = 0, scale = 1;
  /// The mean absolute deviation in that unit: the larger, the more rows it tells apart.
  double spread = 0;
};

/// The features that vary over both tables, the most telling first.
std::vector<Axis> axesOf(const Samples& training, const Samples& heldOut, bool standardize) {
  const std::size_t width = training.columns();
  const auto rows = static_cast<double>(training.rows() + heldOut.rows());
  std::vector<double> cells(width), origin(width), centre(width), squares(width), absolute(width);
  const auto forEachCell = [&](auto visit) {
    for (const Samples* table : {&training, &heldOut})
      for (std::size_t row = 0; row < table->rows(); ++row) {
        table->readRow(row, cells.data());
        for (std::size_t column = 0; column < width; ++column) visit(column, cells[column]);
      }
  };
  training.readRow(0, origin.data());
  forEachCell([&](std::size_t column, double cell) { centre[column] += cell - origin[column]; });
  for (std::size_t column = 0; column < width; ++column)
    centre[column] = origin[column] + centre[column] / rows;
  forEachCell([&](std::size_t column, double cell) {
    const double offset = cell - centre[column];
    squares[column] += offset * offset;
    absolute[column] += std::abs(offset);
  });

  std::vector<Axis> axes;
  for (std::size_t column = 0; column < width; ++column) {
    if (squares[column] == 0) continue;
    // A bad cell shows in its column's sum, which spares clean data a pass to look for one.
    if (!std::isfinite(squares[column])) {
      requireFinite(training, "the training rows");
      requireFinite(heldOut, "the held-out rows");
    }
    require(squares[column] < (standardize ? DBL_MAX : FLT_MAX / static_cast<double>(4 * width)),
            "feature {} is too large to measure distances in: scale it down", column);
    const double scale = standardize ? 1 / std::sqrt(squares[column] / rows) : 1;
    axes.push_back({column, centre[column], scale, scale * absolute[column] / rows});
  }
  std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) {
    return std::pair(-a.spread, a.column) < std::pair(-b.spread, b.column);
  });
  return axes;
}

/// Finds the nearest training row within a radius. A distance over some features is a lower bound
/// on the whole, so rows are sorted by one feature to narrow the scan, and a block of rows is given
/// up as soon as all of it is too far. That filter works in float with a margin for rounding; the
/// few rows that pass it are measured in double.
class TrainingIndex {
public:
  TrainingIndex(const Samples& training, std::vector<Axis> axes)
      : training_(training), axes_(std::move(axes)), blocks_((training.rows() + lanes - 1) / lanes),
        groups_(std::max<std::size_t>(1, (axes_.size() + depth - 1) / depth)),
        tiles_(groups_ * blocks_) {
    for (std::size_t row = 0; row < training.rows(); ++row)
      order_.emplace_back(axes_.empty() ? 0 : coordinate(0, training(row, axes_[0].column)), row);
    std::sort(order_.begin(), order_.end());
    std::vector<double> cells(training.columns());
    for (std::size_t position = 0; position < order_.size(); ++position) {
      training.readRow(order_[position].second, cells.data());
      for (std::size_t axis = 0; axis < axes_.size(); ++axis)
        tiles_[axis / depth * blocks_ + position / lanes][axis % depth][position % lanes] =
            coordinate(axis, cells[axes_[axis].column]);
    }
  }

  std::optional<DuplicatePair> nearest(const std::vector<double>& cells, double tolerance) const {
    std::vector<float> query(groups_ * depth);
    double norm = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      query[axis] = coordinate(axis, cells[axes_[axis].column]);
      norm += static_cast<double>(query[axis]) * query[axis];
    }
    const auto size = static_cast<double>(axes_.size());
    const auto reachOf = [&](double distance) {
      const double radius = distance * std::sqrt(size);
      return static_cast<float>(radius + FLT_EPSILON * (4 * std::sqrt(norm) + (size + 8) * radius));
    };

    std::optional<DuplicatePair> best;
    std::vector<double> candidate;
    float reach = reachOf(tolerance);
    const auto first =
        std::lower_bound(order_.begin(), order_.end(), std::pair{query[0] - reach, std::size_t{0}});
    for (std::size_t block = (first - order_.begin()) / lanes;
         block < blocks_ && tiles_[block][0][0] <= query[0] + reach; ++block) {
      Lanes squares;
      if (!anyWithin(block, query.data(), reach * reach, squares)) continue;
      for (std::size_t lane = 0; lane < lanes && block * lanes + lane < order_.size(); ++lane) {
        if (squares[lane] > reach * reach) continue;
        const std::size_t row = order_[block * lanes + lane].second;
        candidate.resize(cells.size());
        training_.readRow(row, candidate.data());
        const double distance = between(candidate, cells);
        if (distance > tolerance || (best && distance >= best->distance)) continue;
        best = DuplicatePair{0, row, distance};
        if (distance == 0) return best;
        reach = reachOf(distance);
      }
    }
    return best;
  }

  double between(const std::vector<double>& a, const std::vector<double>& b) const {
    double squares = 0;
    for (const Axis& axis : axes_) {
      const double offset = (a[axis.column] - b[axis.column]) * axis.scale;
      squares += offset * offset;
    }
    return axes_.empty() ? 0 : std::sqrt(squares / static_cast<double>(axes_.size()));
  }

private:
  static constexpr std::size_t lanes = 16, depth = 4;
  using Lanes = std::array<float, lanes>;
  /// `depth` features of `lanes` rows.
  using Tile = std::array<Lanes, depth>;

  float coordinate(std::size_t axis, double cell) const {
    return static_cast<float>((cell - axes_[axis].centre) * axes_[axis].scale);
  }

  /// When true, `squares` holds the block's squared distances.
  bool anyWithin(std::size_t block, const float* query, float bound, Lanes& squares) const {
    using Packet = float __attribute__((vector_size(16)));
    constexpr std::size_t width = sizeof(Packet) / sizeof(float);
    Packet sums[lanes / width] = {};
    for (std::size_t group = 0; group < groups_; ++group, query += depth) {
      const Tile& tile = tiles_[group * blocks_ + block];
      decltype(Packet{} <= bound) within = {};
#pragma GCC unroll 4
      for (std::size_t packet = 0; packet < lanes / width; ++packet) {
#pragma GCC unroll 4
        for (std::size_t axis = 0; axis < depth; ++axis) {
          Packet offset;
          std::memcpy(&offset, &tile[axis][packet * width], sizeof offset);
          offset -= query[axis];
          sums[packet] += offset * offset;
        }
        within |= sums[packet] <= bound;
      }
      if (!(within[0] | within[1] | within[2] | within[3])) return false;
    }
    std::memcpy(squares.data(), sums, sizeof sums);
    return true;
  }

  const Samples& training_;
  std::vector<Axis> axes_;
  std::size_t blocks_, groups_;
  /// All blocks of the first group of features, then of the second: most scans read only the first.
  std::vector<Tile> tiles_;
  /// The first coordinate and the number of each row, ascending.
  std::vector<std::pair<float, std::size_t>> order_;
};

/// The matches of `count` rows, each written by `readRow(row, cells)`.
template <class ReadRow>
std::vector<DuplicatePair> matchRows(const TrainingIndex& index, std::size_t count,
                                     std::size_t width, const NearDuplicateOptions& options,
                                     ReadRow readRow) {
  constexpr std::size_t batch = 128;
  std::vector<std::vector<DuplicatePair>> found((count + batch - 1) / batch);
  parallelFor(found.size(), options, [&](std::size_t part) {
    std::vector<double> cells(width);
    for (std::size_t row = part * batch; row < std::min(count, (part + 1) * batch); ++row) {
      readRow(row, cells);
      if (const auto pair = index.nearest(cells, options.tolerance))
        found[part].push_back({row, pair->trainingRow, pair->distance});
    }
  });
  std::vector<DuplicatePair> pairs;
  for (const auto& part : found) pairs.insert(pairs.end(), part.begin(), part.end());
  return pairs;
}

std::size_t exactAmong(const std::vector<DuplicatePair>& pairs) {
  return static_cast<std::size_t>(std::count_if(
      pairs.begin(), pairs.end(), [](const auto& pair) { return pair.distance == 0; }));
}

struct Coincidences {
  std::size_t near = 0, exact = 0;
};

/// How many of `count` rows that resemble the data, but are copies of nothing, find a match. Of
/// two kinds of decoy, the one that matches more often counts.
Coincidences matchDecoys(const TrainingIndex& index, const Samples& training,
                         const Samples& heldOut, std::size_t count, NearDuplicateOptions options) {
  options.progress = nullptr;
  const std::size_t width = training.columns();
  // Features drawn apart keep their discrete values, but lose their correlations.
  const auto mixed = matchRows(index, count, width, options, [&](std::size_t decoy, auto& cells) {
    Random random(options.seed, decoy);
    for (std::size_t column = 0; column < width; ++column)
      cells[column] = training(random.below(training.rows()), column);
  });
  if (options.tolerance == 0) return {mixed.size(), mixed.size()};
  // A held-out row, moved well clear of any original along the line between two training rows,
  // stays in the crowd that it came from.
  const auto moved = matchRows(index, count, width, options, [&](std::size_t decoy, auto& cells) {
    Random random(~options.seed, decoy);
    std::vector<double> from(width), to(width);
    training.readRow(random.below(training.rows()), to.data());
    double length = 0;
    for (int tries = 0; tries < 20 && length == 0; ++tries) {
      training.readRow(random.below(training.rows()), from.data());
      length = index.between(from, to);
    }
    const double step = length > 0 ? 3 * options.tolerance / length : 0;
    heldOut.readRow(decoy % heldOut.rows(), cells.data());
    for (std::size_t column = 0; column < width; ++column)
      cells[column] += (to[column] - from[column]) * step;
  });
  return {std::max(mixed.size(), moved.size()), exactAmong(mixed)};
}

void judge(NearDuplicates& result, std::size_t decoys, const Coincidences& matched) {
  const auto rows = static_cast<double>(result.heldOutRows);
  result.expectedByChance = rows * static_cast<double>(matched.near) / static_cast<double>(decoys);
  // Were held-out rows no different from decoys, each match would be theirs with this chance.
  const double share = rows / (rows + static_cast<double>(decoys));
  const auto stands = [&](std::size_t real, std::size_t decoyed) {
    return binomialTail(real, real + decoyed, share) < 0.001;
  };
  result.beyondChance = stands(result.pairs.size(), matched.near) ||
                        stands(result.exact, matched.exact) ||
                        (result.exact > 0 && matched.exact == 0);
}

} // namespace

NearDuplicates findNearDuplicates(const Samples& training, const Samples& heldOut,
                                  const NearDuplicateOptions& options) {
  requireCells(training, "the training rows");
  requireCells(heldOut, "the held-out rows");
  const std::size_t width = training.columns();
  require(width == heldOut.columns(),
          "the sizes differ: {} features in the training rows against {} in the held-out rows",
          width, heldOut.columns());
  require(std::isfinite(options.tolerance) && options.tolerance >= 0,
          "the tolerance is {}: it must be 0 or more", options.tolerance);

  const TrainingIndex index(training, axesOf(training, heldOut, options.standardize));
  NearDuplicates result{.heldOutRows = heldOut.rows(), .tolerance = options.tolerance};
  result.pairs =
      matchRows(index, heldOut.rows(), width, options,
                [&](std::size_t row, auto& cells) { heldOut.readRow(row, cells.data()); });
  if (result.pairs.empty()) return result;
  result.exact = exactAmong(result.pairs);
  // A small sample of decoys settles most cases; a close one gets a larger.
  for (const std::size_t decoys :
       {std::size_t{1000}, std::max<std::size_t>(4000, 2 * heldOut.rows())}) {
    judge(result, decoys, matchDecoys(index, training, heldOut, decoys, options));
    if (result.beyondChance && result.pairs.size() >= 10) break;
  }
  return result;
}

NearDuplicates findNearDuplicates(const Dataset& data, const Fold& split,
                                  const NearDuplicateOptions& options) {
  requireFinite(data.features, split.train, "the features");
  requireFinite(data.features, split.test, "the features");
  NearDuplicates result = findNearDuplicates(data.features.select(split.train),
                                             data.features.select(split.test), options);
  for (DuplicatePair& pair : result.pairs)
    pair = {split.test[pair.heldOutRow], split.train[pair.trainingRow], pair.distance};
  return result;
}

} // namespace leakproof
