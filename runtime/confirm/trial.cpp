#include "runtime/confirm/trial.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <numeric>

namespace leakproof::confirm {
namespace {

using leakproof_probe::Order;

Numbers headOf(const Target& target, const Indices& columns) {
  Numbers numbers{static_cast<double>(target.table), static_cast<double>(target.rows),
                  static_cast<double>(columns.size())};
  numbers.insert(numbers.end(), columns.begin(), columns.end());
  return numbers;
}

} // namespace

Numbers Table::column(std::size_t index) const {
  Numbers values(rows);
  for (std::size_t r = 0; r < rows; ++r) values[r] = at(r, index);
  return values;
}

void Table::append(const Table& other, const Indices& columns) {
  Numbers joined;
  joined.reserve(other.rows * (this->columns() + columns.size()));
  for (std::size_t r = 0; r < other.rows; ++r) {
    std::ranges::copy(row(r), std::back_inserter(joined));
    for (const std::size_t c : columns) joined.push_back(other.at(r, c));
  }
  for (const std::size_t c : columns) kinds.push_back(other.kinds[c]);
  rows = other.rows;
  cells = std::move(joined);
}

bool isSame(double first, double second) {
  return first == second || (std::isnan(first) && std::isnan(second));
}

bool isSame(std::span<const double> first, std::span<const double> second) {
  return std::ranges::equal(first, second, [](double a, double b) { return isSame(a, b); });
}

Indices upTo(std::size_t count) {
  Indices all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Indices allBut(const Indices& listed, std::size_t count) {
  std::vector<bool> isListed(count);
  for (const std::size_t each : listed) isListed[each] = true;
  Indices rest = upTo(count);
  std::erase_if(rest, [&](std::size_t each) { return isListed[each]; });
  return rest;
}

void Orders::add(Order order, int probe, const Numbers& numbers) {
  numbers_.insert(numbers_.end(), {static_cast<double>(order), static_cast<double>(probe),
                                   static_cast<double>(numbers.size())});
  numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
}

Orders& Orders::record(int probe) {
  if (probe == 0 || std::ranges::count(recorded_, probe)) return *this;
  recorded_.push_back(probe);
  add(Order::Record, probe, {});
  return *this;
}

Orders& Orders::move(const Target& target, const Indices& columns, const Indices& rows,
                     const Indices& sources) {
  if (columns.empty()) return *this;
  Numbers numbers = headOf(target, columns);
  for (std::size_t i = 0; i < rows.size(); ++i)
    numbers.insert(numbers.end(), {static_cast<double>(rows[i]), static_cast<double>(sources[i])});
  add(Order::Move, target.probe, numbers);
  return *this;
}

Orders& Orders::write(const Target& target, const Indices& columns, const Indices& rows,
                      const Table& values, std::size_t first) {
  if (columns.empty()) return *this;
  Numbers numbers = headOf(target, columns);
  for (const std::size_t row : rows) {
    numbers.push_back(static_cast<double>(row));
    const auto cells = values.row(row).subspan(first, columns.size());
    numbers.insert(numbers.end(), cells.begin(), cells.end());
  }
  add(Order::Write, target.probe, numbers);
  return *this;
}

Orders& Orders::add(const Orders& changes) {
  numbers_.insert(numbers_.end(), changes.numbers_.begin(), changes.numbers_.end());
  return *this;
}

Orders& Orders::followHeap() {
  add(Order::Write, leakproof_probe::HeapProbe, {});
  return *this;
}

Orders& Orders::stopOnceRecorded() {
  add(Order::Stop, 0, {});
  stops_ = true;
  return *this;
}

Orders& Orders::stopAfter(int probe, std::size_t count) {
  add(Order::StopAfter, probe, {static_cast<double>(count)});
  return *this;
}

std::optional<Orders> Orders::onlyRecords() const {
  if (!stops_ || recorded_.empty()) return std::nullopt;
  Orders plain;
  for (const int probe : recorded_) plain.record(probe);
  return plain.stopOnceRecorded();
}

std::string Orders::bytes() const {
  // Probes stay silent without any orders, so there is always one, for a probe that does not exist.
  Orders all = *this;
  all.add(Order::Write, 0, {});
  return {reinterpret_cast<const char*>(all.numbers_.data()), all.numbers_.size() * sizeof(double)};
}

Records::Records(std::string_view bytes) {
  // The program may have written over its probes' memory, so no number is taken on trust.
  const auto isUpTo = [](double number, std::size_t most) {
    return number >= 0 && number <= static_cast<double>(most) && number == std::floor(number);
  };
  Numbers all(bytes.size() / sizeof(double));
  if (!all.empty()) std::memcpy(all.data(), bytes.data(), all.size() * sizeof(double));
  for (std::span<const double> rest = all; rest.size() >= 3;) {
    if (!isUpTo(rest[1], INT_MAX) || !isUpTo(rest[2], rest.size() - 3)) break;
    const auto body = rest.subspan(3, static_cast<std::size_t>(rest[2]));
    const int probe = static_cast<int>(rest[1]);
    if (rest[0] == static_cast<double>(leakproof_probe::Record::Name)) {
      if (!body.empty() && std::ranges::all_of(body, [](double each) { return each >= 0; })) {
        std::string& name = names_[body[0]] = {};
        for (const double byte : body.subspan(1))
          name += static_cast<char>(static_cast<int>(std::fmin(byte, 255)));
      }
    } else if (rest[0] != static_cast<double>(leakproof_probe::Record::Table)) {
      events_.push_back({probe, {body.begin(), body.end()}});
    } else if (body.size() >= 3 && isUpTo(body[1], INT_MAX) && isUpTo(body[2], body.size()) &&
               3 + body[2] * (body[1] + 1) == static_cast<double>(body.size()) &&
               body[0] == static_cast<double>(tables_[probe].size())) {
      Table& table = tables_[probe].emplace_back();
      const auto columns = static_cast<std::size_t>(body[2]);
      table.rows = static_cast<std::size_t>(body[1]);
      for (const double kind : body.subspan(3, columns))
        table.kinds.push_back(isUpTo(kind, std::size_t(CellKind::Text)) ? CellKind(kind)
                                                                        : CellKind::Real);
      std::ranges::copy(body.subspan(3 + columns), std::back_inserter(table.cells));
    }
    rest = rest.subspan(3 + body.size());
  }
}

const Tables& Records::tables(int probe) const {
  static const Tables none;
  const auto found = tables_.find(probe);
  return found == tables_.end() ? none : found->second;
}

bool Records::passed(int probe) const {
  return std::ranges::count(events_, probe, &Event::probe) > 0;
}

bool Records::hasSameTables(const Records& other) const {
  return std::ranges::all_of(tables_,
                             [&](const auto& entry) { return hasSameTables(other, entry.first); });
}

bool Records::hasSameTables(const Records& other, int probe) const {
  return std::ranges::equal(tables(probe), other.tables(probe), [](const Table& a, const Table& b) {
    return isSame(a.cells, b.cells);
  });
}

} // namespace leakproof::confirm
