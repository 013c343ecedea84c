// What the examples on the pages of the checks, and in repairs.md, call.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>
#include <vector>

struct Row {
  std::vector<double> x;
  double y = 0;
};
using Table = std::vector<Row>;

inline Table load() {
  Table rows;
  std::ifstream file("rows.txt");
  for (double a, b, y; file >> a >> b >> y;) rows.push_back({{a, b}, y});
  return rows;
}

inline std::vector<double> loadSeries() {
  std::vector<double> series;
  std::ifstream file("series.txt");
  for (double value; file >> value;) series.push_back(value);
  return series;
}

/// Four values, and the next as their label.
inline Table windows(const std::vector<double>& series) {
  Table rows;
  for (std::size_t i = 4; i < series.size(); ++i)
    rows.push_back({{series[i - 4], series[i - 3], series[i - 2], series[i - 1]}, series[i]});
  return rows;
}

inline void shuffle(Table& rows) {
  std::mt19937 engine(1);
  std::shuffle(rows.begin(), rows.end(), engine);
}

/// The last quarter is held out.
inline void split(const Table& rows, Table& first, Table& second) {
  const std::size_t cut = rows.size() * 3 / 4;
  for (std::size_t i = 0; i < cut; ++i) first.push_back(rows[i]);
  for (std::size_t i = cut; i < rows.size(); ++i) second.push_back(rows[i]);
}

/// One of five folds is held out.
inline void fold(const Table& rows, std::size_t which, Table& first, Table& second) {
  for (std::size_t i = 0; i < rows.size(); ++i)
    (i % 5 == which ? second : first).push_back(rows[i]);
}

/// Adds a copy of each row with a high label.
inline void oversample(Table& rows) {
  const std::size_t count = rows.size();
  for (std::size_t i = 0; i < count; ++i)
    if (rows[i].y > 1) rows.push_back(rows[i]);
}

class Scaler {
public:
  void fit(const Table& rows) {
    largest_.assign(rows[0].x.size(), 1e-9);
    for (const Row& row : rows)
      for (std::size_t j = 0; j < row.x.size(); ++j)
        largest_[j] = std::max(largest_[j], std::abs(row.x[j]));
  }

  void transform(Table& rows) const {
    for (Row& row : rows) row = (*this)(row);
  }

  Table transformed(Table rows) const {
    transform(rows);
    return rows;
  }

  Row operator()(Row row) const {
    for (std::size_t j = 0; j < row.x.size(); ++j) row.x[j] /= largest_[j];
    return row;
  }

private:
  std::vector<double> largest_;
};

/// A linear model, trained by gradient descent.
class Model {
public:
  explicit Model(const Table& rows, double rate = 0.01) : weights_(rows[0].x.size()) {
    for (const Row& row : rows) {
      const double miss = row.y - predict(row);
      for (std::size_t j = 0; j < weights_.size(); ++j) weights_[j] += rate * miss * row.x[j];
    }
  }

  double predict(const Row& row) const {
    double sum = 0;
    for (std::size_t j = 0; j < weights_.size(); ++j) sum += weights_[j] * row.x[j];
    return sum;
  }

  double error(const Table& rows) const {
    double sum = 0;
    for (const Row& row : rows) sum += std::abs(predict(row) - row.y);
    return sum / static_cast<double>(rows.size());
  }

private:
  std::vector<double> weights_;
};
