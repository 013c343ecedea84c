// The tables that one probe reaches, and the changes that can be made to them.
#pragma once

#include "checks/probes/plan.h"
#include "leakproof/run.h"
#include "runtime/confirm/trial.h"

namespace leakproof::confirm {

using probes::Point;

/// Some columns of each table of a point.
using Columns = std::vector<Indices>;

/// The tables of a point as the control run had them. One that had fewer or more rows than the
/// first is given no columns, and so is left alone.
struct Site {
  const Point* point = nullptr;
  const Tables* tables = nullptr;
  std::size_t rows = 0;
  Columns all, labels, features;

  explicit operator bool() const { return rows > 0; }
  int probe() const { return rows ? point->probe : 0; }
  /// One number for each row, equal where the labels are. Empty without labels.
  Numbers classes() const;
  /// The columns side by side, as `records` has them. No rows if the tables have another shape.
  Table gather(const Records& records, const Columns& columns) const;
  /// The same, with however many rows the first of the tables has there.
  Table gatherAny(const Records& records, const Columns& columns) const;

  void move(Orders& orders, const Columns& columns, const Indices& rows,
            const Indices& sources) const;
  /// `values` has the columns side by side.
  void write(Orders& orders, const Columns& columns, const Indices& rows,
             const Table& values) const;
};

bool isEmpty(const Columns& columns);

/// A text that no two rows share, beside other features, only names its row and is none of them.
Site withoutNames(Site site);

/// For each of `rows`, one of `among` with another class, where there is one.
Indices othersOf(const Indices& rows, const Indices& among, const Numbers& classes, Random& random);

/// The rows in which two tables differ; all of them if their shapes do.
Indices changedRows(const Table& first, const Table& second);

/// Whether the two rise and fall together, as labels do after they were scaled.
bool risesAlike(const Numbers& first, const Numbers& second);

/// Whether each value of one goes with one value of the other.
bool isRecoding(const Numbers& first, const Numbers& second);

} // namespace leakproof::confirm
