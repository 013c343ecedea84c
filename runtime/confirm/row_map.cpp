#include "runtime/confirm/row_map.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <functional>

namespace leakproof::confirm {
namespace {

/// Of a column's largest value. Loose enough for a program that computes in single precision.
constexpr double tolerance = 1e-4;

class MapFinder {
public:
  MapFinder(const Table& input, const Table& output, const Indices& known, const Table& rows)
      : input_(input), output_(output), known_(known), rows_(rows),
        result_{rows.rows, output.kinds, Numbers(rows.rows * output.columns())} {}

  std::optional<Table> find();

private:
  double slack(std::size_t to) const;
  /// Inputs for which `isMissing` holds must all be given one value.
  bool scales(std::size_t from, std::size_t to, double allowed,
              const std::function<bool(double)>& isMissing);
  bool scalesAndFills(std::size_t from, std::size_t to);
  bool renames(std::size_t from, std::size_t to);
  bool interpolates(std::size_t from, std::size_t to);
  /// Gives the columns that it could not explain.
  Indices combine(const Indices& columns);

  const Table& input_;
  const Table& output_;
  const Indices& known_;
  const Table& rows_;
  Table result_;
};

double MapFinder::slack(std::size_t to) const {
  double largest = 0;
  for (const std::size_t row : known_) largest = std::fmax(largest, std::abs(output_.at(row, to)));
  return output_.kinds[to] == CellKind::Real ? tolerance * largest : 0;
}

bool MapFinder::scales(std::size_t from, std::size_t to, double allowed,
                       const std::function<bool(double)>& isMissing) {
  std::optional<std::size_t> low, high;
  double filler = NAN;
  for (const std::size_t row : known_) {
    const double x = input_.at(row, from);
    if (isMissing(x)) filler = output_.at(row, to);
    if (isMissing(x)) continue;
    if (!low || x < input_.at(*low, from)) low = row;
    if (!high || x > input_.at(*high, from)) high = row;
  }
  if (!low || !high) return false;
  const double x0 = input_.at(*low, from), y0 = output_.at(*low, to);
  const double run = input_.at(*high, from) - x0;
  const double slope = run == 0 ? 0 : (output_.at(*high, to) - y0) / run;
  const auto map = [&](double x) { return isMissing(x) ? filler : y0 + slope * (x - x0); };
  for (const std::size_t row : known_) {
    const double y = map(input_.at(row, from));
    if (!isSame(y, output_.at(row, to)) && !(std::abs(y - output_.at(row, to)) <= allowed))
      return false;
  }
  for (std::size_t row = 0; row < rows_.rows; ++row) result_.at(row, to) = map(rows_.at(row, from));
  return true;
}

/// A gap is also written as zero, as a negative number, or as a code beyond all values.
bool MapFinder::scalesAndFills(std::size_t from, std::size_t to) {
  double low = NAN, high = NAN;
  for (const std::size_t row : known_) {
    low = std::fmin(low, input_.at(row, from));
    high = std::fmax(high, input_.at(row, from));
  }
  const std::function<bool(double)> gaps[] = {
      [&](double x) { return !(x > low); }, [&](double x) { return !(x < high); },
      [](double x) { return x == 0; }, [](double x) { return !(x > 0); },
      [](double x) { return !(x >= 0); }};
  return std::ranges::any_of(gaps, [&](const auto& isMissing) {
    // One value that is out of line shows no rule.
    return std::ranges::count_if(
               known_, [&](std::size_t row) { return isMissing(input_.at(row, from)); }) > 1 &&
           scales(from, to, slack(to), isMissing);
  });
}

/// Each text becomes one text, as when a gap is filled with the commonest.
bool MapFinder::renames(std::size_t from, std::size_t to) {
  if (input_.kinds[from] != CellKind::Text || output_.kinds[to] != CellKind::Text) return false;
  std::map<double, double> names;
  for (const std::size_t row : known_)
    if (names.try_emplace(input_.at(row, from), output_.at(row, to)).first->second !=
        output_.at(row, to))
      return false;
  for (std::size_t row = 0; row < rows_.rows; ++row) {
    const auto name = names.find(rows_.at(row, from));
    if (name == names.end()) return false;
    result_.at(row, to) = name->second;
  }
  return true;
}

bool MapFinder::interpolates(std::size_t from, std::size_t to) {
  if (input_.kinds[from] == CellKind::Text) return false;
  std::map<double, double> curve;
  double filler = NAN;
  for (const std::size_t row : known_) {
    const double x = input_.at(row, from), y = output_.at(row, to);
    if (std::isnan(x))
      filler = y;
    else if (curve.try_emplace(x, y).first->second != y)
      return false;
  }
  const auto heightOf = [](const auto& point) { return point.second; };
  if (curve.size() < 2 || !std::ranges::is_sorted(curve, {}, heightOf)) return false;
  for (std::size_t row = 0; row < rows_.rows; ++row) {
    const double x = rows_.at(row, from);
    if (std::isnan(x)) {
      result_.at(row, to) = filler;
      continue;
    }
    const auto above = std::prev(curve.lower_bound(x), x > curve.rbegin()->first);
    const auto below = above == curve.begin() || above->first <= x ? above : std::prev(above);
    const double share = above == below ? 0 : (x - below->first) / (above->first - below->first);
    result_.at(row, to) = std::lerp(below->second, above->second, share);
  }
  return true;
}

Indices MapFinder::combine(const Indices& columns) {
  // With hardly more rows than inputs, anything would fit.
  if (columns.empty() || 2 * known_.size() < 3 * (input_.columns() + 1)) return columns;
  const auto matrixOf = [](const Table& table, const Indices& rows, const Indices& kept) {
    Eigen::MatrixXd matrix(rows.size(), kept.size());
    for (Eigen::Index r = 0; r < matrix.rows(); ++r)
      for (Eigen::Index c = 0; c < matrix.cols(); ++c) matrix(r, c) = table.at(rows[r], kept[c]);
    return matrix;
  };
  Indices inputs = upTo(input_.columns());
  std::erase_if(inputs, [&](std::size_t c) { return input_.kinds[c] == CellKind::Text; });
  Eigen::MatrixXd x = matrixOf(input_, known_, inputs);
  Eigen::MatrixXd others = matrixOf(rows_, upTo(rows_.rows), inputs);
  for (Eigen::Index c = 0; c < x.cols(); ++c) {
    const double mean = x.col(c).mean(), spread = (x.col(c).array() - mean).matrix().norm();
    const double scale = spread > 0 ? 1 / spread : 0;
    x.col(c) = (x.col(c).array() - mean) * scale;
    others.col(c) = (others.col(c).array() - mean) * scale;
  }
  // The ridge only keeps constant and repeated inputs from making the system singular.
  Eigen::MatrixXd gram = x.transpose() * x;
  gram.diagonal().array() += 1e-11;
  const Eigen::LDLT<Eigen::MatrixXd> solver(gram);
  Indices unexplained;
  for (const std::size_t to : columns) {
    Eigen::VectorXd y = matrixOf(output_, known_, {to});
    const double mean = y.mean();
    y.array() -= mean;
    const Eigen::VectorXd weights = solver.solve(Eigen::VectorXd(x.transpose() * y));
    if (!((x * weights - y).array().abs() <= slack(to)).all()) unexplained.push_back(to);
    const Eigen::VectorXd mapped = others * weights;
    for (Eigen::Index row = 0; row < mapped.size(); ++row) result_.at(row, to) = mean + mapped[row];
  }
  return unexplained;
}

std::optional<Table> MapFinder::find() {
  const std::size_t width = input_.columns();
  const auto anyInput = [&](std::size_t to, const auto& explains) {
    for (std::size_t k = 0; k < width; ++k)
      if (explains((to + k) % width)) return true;
    return false;
  };
  Indices left = upTo(output_.columns());
  std::erase_if(left, [&](std::size_t to) {
    const double allowed = slack(to);
    return anyInput(to, [&](std::size_t from) {
      return scales(from, to, allowed, [](double x) { return std::isnan(x); });
    });
  });
  for (const std::size_t to : combine(left))
    if (!anyInput(to, [&](std::size_t from) { return interpolates(from, to); }) &&
        !anyInput(to,
                  [&](std::size_t from) { return scalesAndFills(from, to) || renames(from, to); }))
      return std::nullopt;
  return result_;
}

} // namespace

std::optional<Table> applyObservedMap(const Table& input, const Table& output, const Indices& known,
                                      const Table& rows) {
  if (input.rows != output.rows || input.columns() != rows.columns() || known.size() < 4)
    return std::nullopt;
  return MapFinder(input, output, known, rows).find();
}

} // namespace leakproof::confirm
