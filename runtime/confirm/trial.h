// The orders that go into a trial, and the records that come out.
#pragma once

#include "leakproof/views.h"
#include "runtime/probe/protocol.h"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace leakproof::confirm {

using leakproof_probe::CellKind;
using Numbers = std::vector<double>;

/// The cells of one container, a row for each sample.
struct Table {
  std::size_t rows = 0;
  std::vector<CellKind> kinds;
  Numbers cells;

  std::size_t columns() const { return kinds.size(); }
  double at(std::size_t row, std::size_t column) const { return cells[row * columns() + column]; }
  double& at(std::size_t row, std::size_t column) { return cells[row * columns() + column]; }
  std::span<const double> row(std::size_t index) const {
    return std::span(cells).subspan(index * columns(), columns());
  }
  /// Equal for equal rows, also with missing values.
  std::string_view bytesOf(std::size_t index) const {
    return {reinterpret_cast<const char*>(row(index).data()), row(index).size_bytes()};
  }
  Numbers column(std::size_t index) const;
  /// Adds the given columns of a table with as many rows.
  void append(const Table& other, const Indices& columns);
};
using Tables = std::vector<Table>;

/// Equal, or both missing.
bool isSame(double first, double second);
bool isSame(std::span<const double> first, std::span<const double> second);

/// 0 up to `count`.
Indices upTo(std::size_t count);
/// Those of 0 up to `count` that are not listed.
Indices allBut(const Indices& listed, std::size_t count);

/// Which table of which probe.
struct Target {
  int probe = 0;
  std::size_t table = 0;
  std::size_t rows = 0;
};

class Orders {
public:
  /// Does nothing for probe 0.
  Orders& record(int probe);
  /// Row `rows[i]` takes the cells that row `sources[i]` had.
  Orders& move(const Target& target, const Indices& columns, const Indices& rows,
               const Indices& sources);
  /// The rows take the cells that they have in `values`, from its column `first` on.
  Orders& write(const Target& target, const Indices& columns, const Indices& rows,
                const Table& values, std::size_t first = 0);
  /// Those of `changes`, which records nothing, follow.
  Orders& add(const Orders& changes);
  /// For the probes that follow raw pointers.
  Orders& followHeap();
  Orders& stopOnceRecorded();
  /// Once the probe has reported this many pairs, or outcomes.
  Orders& stopAfter(int probe, std::size_t count);

  /// The same records and the same stop, with no change to any row. Nothing unless the program
  /// stops once they are made.
  std::optional<Orders> onlyRecords() const;

  std::string bytes() const;

private:
  void add(leakproof_probe::Order order, int probe, const Numbers& numbers);

  Numbers numbers_;
  std::vector<int> recorded_;
  bool stops_ = false;
};

struct Event {
  int probe = 0;
  /// A score's pairs, or a decision's outcome.
  Numbers numbers;
};

class Records {
public:
  /// A last record that was cut short is dropped.
  explicit Records(std::string_view bytes = {});

  /// Empty if the probe was not passed or not asked.
  const Tables& tables(int probe) const;
  /// In order.
  const std::vector<Event>& events() const { return events_; }
  /// The texts that were scored, by their hashes.
  const std::map<double, std::string>& names() const { return names_; }
  bool passed(int probe) const;
  /// Of every probe that recorded any here.
  bool hasSameTables(const Records& other) const;
  bool hasSameTables(const Records& other, int probe) const;

private:
  std::map<int, Tables> tables_;
  std::vector<Event> events_;
  std::map<double, std::string> names_;
};

} // namespace leakproof::confirm
