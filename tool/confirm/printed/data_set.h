// The files that a program learns from, and the changes that trials make to their labels.
#pragma once

#include "leakproof/run.h"
#include "runtime/confirm/scoring.h"
#include "tool/confirm/experiments/trials.h"
#include "tool/confirm/printed/data_file.h"
#include "tool/confirm/printed/mentions.h"

namespace leakproof::confirm {

using DataFiles = std::vector<DataFile>;

/// A shorter table is more likely to hold settings.
inline constexpr std::size_t fewestRowsOfData = 20;

/// Those of the files that a program read that are tables.
DataFiles tablesAmong(const std::vector<std::string>& paths,
                      std::size_t fewestRows = fewestRowsOfData);
/// The longest first, then those that are as wide.
DataFiles longestAndAlike(DataFiles tables);

/// How many rows have each value. Gaps are left out.
std::map<std::string, std::size_t> countsIn(const DataFile& file, std::size_t column);

/// What no guess that ignores the labels beats, on average.
struct Chance {
  double level = 0;
  /// Further on, by what a small or uneven held-out side can gain. A score must pass this.
  double limit = 0;
  /// The least that the standard deviation of a score can be.
  double unit = 1;
  bool isError = false;

  double lead(double first, double second) const {
    return isError ? second - first : first - second;
  }
  Excess excessOf(double score) const { return {score, level, lead(score, limit) / unit}; }
};

class DataSet {
public:
  /// `labels` has the label's column for each file, or one of its columns if it is one-hot.
  DataSet(DataFiles files, Indices labels);
  /// Files that hold nothing but labels, so that their rows are shuffled as wholes.
  static DataSet ofLabels(const DataFiles& files);

  const DataFiles& files() const { return files_; }
  const Indices& labels() const { return labels_; }
  std::size_t rows() const;
  /// How many numbers a row's label has. A one-hot label is one.
  std::size_t outputs() const { return outputs_; }
  /// "column 5 of iris.csv"
  std::string describe() const;
  /// One spelling of each label, the commonest first.
  const std::vector<std::string>& classes() const { return classes_; }

  /// Nothing where these labels do not suit the metric. `rows` is how many labels are independent.
  std::optional<Chance> chanceIn(Metric metric, std::size_t rows) const;
  /// What the commonest label of the longest file, or its mean, scores on the shortest.
  double constantScore(Metric metric) const;

  /// Within each file. A row without a label keeps its gap.
  Files shuffled(Random random) const;
  /// Every column on its own.
  Files allShuffled(Random random) const;
  /// Each label is one of the two, at random.
  Files amongTwo(const std::string& first, const std::string& second, Random random) const;
  Files doubled() const;
  Files emptied() const;
  /// The labels are those that `textFor` gives for a file and a row.
  Files relabelled(const std::function<std::string(std::size_t, std::size_t)>& textFor) const;

  /// For each file, the rows that have a label.
  const std::vector<Indices>& labelled() const { return labelled_; }

private:
  /// Ascending, without what is no number.
  Numbers numbersOf(std::size_t file) const;

  DataFiles files_;
  Indices labels_;
  std::vector<Indices> labelled_;
  std::vector<std::string> classes_;
  std::size_t outputs_ = 1;
};

} // namespace leakproof::confirm
