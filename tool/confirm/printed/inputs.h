// The data files and their label, as the user names them or as the first run shows them.
#pragma once

#include "tool/confirm/printed/data_set.h"

namespace leakproof::confirm {

struct DataOptions {
  DataFiles files;
  /// As DataFile::columnNamed takes them. Either may be empty.
  std::string label, group;
};

class Subject;

/// How the score of a trial is read.
struct Scorer {
  Metric metric = Metric::Accuracy;
  /// On the real data.
  double score = 0;
  /// Whose probes give it. Null where the program computes it, and may do so in its own way.
  const Subject* probed = nullptr;
  /// Throws Unmeasurable.
  std::function<double(const Trial&)> read;
};

/// The column in each file. Throws std::runtime_error.
Indices columnsNamed(const DataFiles& files, const std::string& name);

class Inputs {
public:
  Inputs(Trials& trials, const DataOptions& options) : trials_(trials), options_(options) {}

  /// Empty if none is named and the program read no table. One that opens no file may have its
  /// table in its source.
  const DataFiles& files();
  /// `files`, and each other table that may have the same features: one that is short, that the
  /// user did not name, or that is wider or narrower by a label.
  DataFiles filesOfAnySide();
  /// Files that have only labels, for the rows of other files. Null unless the score is seen to
  /// need them, and if the user has said where the labels are.
  const DataSet* labelFiles(const Scorer& scorer);
  bool isLabelNamed() const { return !options_.label.empty(); }
  /// Unless it is named, the label is the column that the score needs most. Throws Unmeasurable.
  const DataSet& data(const Scorer& scorer);
  /// For each of `files`. Empty until it is known, and if the labels are elsewhere.
  Indices labels();

private:
  std::optional<DataSet> findLabelFiles(const Scorer& scorer);
  bool takesTheLead(const DataSet& data, const Scorer& scorer, bool mustMoveTruths);
  Indices movingTruths(Indices columns, const Subject& subject);
  std::size_t findLabel(const Scorer& scorer);

  Trials& trials_;
  const DataOptions& options_;
  std::optional<DataFiles> found_;
  std::optional<DataSet> data_, ofLabels_;
};

} // namespace leakproof::confirm
