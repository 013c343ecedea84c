// What a trial and leakproof say to each other: runs of doubles, each `kind, probe, length` and
// then that many numbers.
#pragma once

namespace leakproof_probe {

/// Orders hold for every visit of a probe, and only for a table with the stated number of rows.
enum class Order : unsigned char {
  /// Report the tables at the first visit.
  Record,
  /// `table, rows, k, k columns`, then pairs of a row and the row whose cells it takes.
  Move,
  /// `table, rows, k, k columns`, then runs of a row and its k new cells.
  Write,
  /// End the program once every Record has been served.
  Stop,
};

enum class Record : unsigned char {
  /// `table, rows, columns`, a CellKind for each column, then the cells row by row.
  Table,
  /// Pairs of a truth and its prediction.
  Scores,
  /// The probe was passed. A decision adds its outcome.
  Visit,
};

/// A text stands as its hash, and can only be replaced by a text of the same table.
enum class CellKind : unsigned char { Real, Whole, Text };

/// The probes that the user places by hand. A score's probe takes three numbers.
enum : unsigned char { ManualLabels = 1, ManualScore = 2, FirstPlacedProbe = 5 };

} // namespace leakproof_probe
