// The part of the probes that is compiled once and linked into the user's program.
#include "runtime/probe/hidden.h"

#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fcntl.h>
#include <map>
#include <memory>
#include <pthread.h>
#include <unistd.h>
#include <vector>

namespace leakproof_probe {

/// The columns from `first` to the next piece: one cell, or numbers of `stride` bytes each.
struct Piece {
  Cell cell;
  unsigned first;
  unsigned stride;
};

struct Row {
  std::vector<double> values;
  std::vector<Piece> pieces;
};

struct Cells {
  std::vector<Row> rows;
};

namespace {

using Numbers = std::vector<double>;

constexpr int mostProbes = 1 << 14;
constexpr Size bufferedNumbers = 1 << 13;

std::atomic<int> callers[mostProbes];
std::atomic<bool> visited[mostProbes];

struct Instruction {
  Order order;
  const double* numbers;
  Size count;

  Size table() const { return static_cast<Size>(numbers[0]); }
};

/// Never destroyed, since probes may run in the destructors of the user's globals.
class Trial {
public:
  static Trial& get() {
    static auto* const trial = new Trial;
    return *trial;
  }

  const std::vector<Instruction>* ordersFor(int probe) const {
    const auto found = orders_.find(probe);
    return found == orders_.end() ? nullptr : &found->second;
  }

  void report(Record kind, int probe, const Numbers& numbers) {
    if (output_ < 0) return;
    pthread_mutex_lock(&lock_);
    buffer_.insert(buffer_.end(), {static_cast<double>(kind), static_cast<double>(probe),
                                   static_cast<double>(numbers.size())});
    buffer_.insert(buffer_.end(), numbers.begin(), numbers.end());
    const bool isFull = isChild_ || buffer_.size() > bufferedNumbers;
    if (probe == lastProbe_)
      awaited_ -= kind == Record::Scores ? static_cast<long>(numbers.size() / 2) : 1;
    const bool isOver = probe == lastProbe_ && awaited_ <= 0;
    pthread_mutex_unlock(&lock_);
    if (isFull || isOver) flush();
    if (isOver) _exit(0);
  }

  void recorded() {
    if (--unrecorded_ != 0 || !stops_) return;
    flush();
    _exit(0);
  }

private:
  Trial() {
    const char* input = std::getenv("LEAKPROOF_INPUT");
    const char* records = std::getenv("LEAKPROOF_RECORDS");
    const int file = input && records ? ::open(input, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return;
    Numbers& all = input_;
    all.resize(lseek(file, 0, SEEK_END) / sizeof(double));
    const bool isRead = pread(file, all.data(), all.size() * sizeof(double), 0) > 0;
    close(file);
    if (!isRead) return;
    for (auto at = all.begin(); at != all.end();) {
      const auto order = static_cast<Order>(static_cast<int>(at[0]));
      const auto end = at + 3 + static_cast<std::ptrdiff_t>(at[2]);
      orders_[static_cast<int>(at[1])].push_back({order, &*at + 3, static_cast<Size>(at[2])});
      unrecorded_ += order == Order::Record;
      stops_ |= order == Order::Stop;
      if (order == Order::StopAfter) {
        lastProbe_ = static_cast<int>(at[1]);
        awaited_ = static_cast<long>(at[3]);
      }
      at = end;
    }
    output_ = ::open(records, O_WRONLY | O_APPEND | O_CLOEXEC);
    std::atexit([] { get().flush(); });
    // A child must not report its parent's records again, and may end without running `atexit`.
    pthread_atfork([] { get().flush(); }, nullptr, [] { get().isChild_ = true; });
  }

  void flush() {
    pthread_mutex_lock(&lock_);
    const auto* bytes = reinterpret_cast<const char*>(buffer_.data());
    for (Size done = 0, size = buffer_.size() * sizeof(double); done < size;) {
      const ssize_t written = write(output_, bytes + done, size - done);
      if (written <= 0) _exit(EXIT_FAILURE);
      done += written;
    }
    buffer_.clear();
    pthread_mutex_unlock(&lock_);
  }

  Numbers input_;
  std::map<int, std::vector<Instruction>> orders_;
  std::atomic<int> unrecorded_{0};
  bool stops_ = false;
  int lastProbe_ = -1;
  long awaited_ = 0;
  bool isChild_ = false;
  int output_ = -1;
  Numbers buffer_;
  pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
};

/// Shows that the program carries probes, even if it passes none.
__attribute__((constructor)) void greet() { Trial::get().report(Record::Visit, 0, {}); }

/// The search starts at `hint`, and leaves it at the piece.
const Piece& pieceOf(const Row& row, Size column, Size& hint) {
  if (row.pieces[hint].first > column) hint = 0;
  while (hint + 1 < row.pieces.size() && row.pieces[hint + 1].first <= column) ++hint;
  return row.pieces[hint];
}

/// Short rows are filled up with NaN.
Numbers contentsOf(const Cells& table, Size index) {
  const Row* widest = nullptr;
  for (const Row& row : table.rows)
    if (!widest || row.values.size() > widest->values.size()) widest = &row;
  const Size width = widest ? widest->values.size() : 0;
  Numbers numbers{static_cast<double>(index), static_cast<double>(table.rows.size()),
                  static_cast<double>(width)};
  numbers.reserve(3 + width * (table.rows.size() + 1));
  for (Size c = 0, piece = 0; c < width; ++c)
    numbers.push_back(static_cast<double>(pieceOf(*widest, c, piece).cell.kind));
  for (const Row& row : table.rows) {
    numbers.insert(numbers.end(), row.values.begin(), row.values.end());
    numbers.insert(numbers.end(), width - row.values.size(), NAN);
  }
  return numbers;
}

/// Copies of texts, by their type and their hash.
using Texts = std::map<std::pair<const Access*, double>, std::shared_ptr<void>>;

void keepTexts(const Cells& table, Texts& texts) {
  for (const Row& row : table.rows)
    for (const Piece& piece : row.pieces) {
      const Cell& cell = piece.cell;
      if (cell.kind == CellKind::Text && cell.access && !texts.count({cell.access, cell.value}))
        texts[{cell.access, cell.value}].reset(cell.access->copy(cell.object), cell.access->drop);
    }
}

/// False if the cell cannot take the value.
bool set(const Piece& piece, Size column, double value, const Texts& texts) {
  const Cell& cell = piece.cell;
  if (piece.stride == sizeof(double)) {
    static_cast<double*>(cell.object)[column - piece.first] = value;
  } else if (piece.stride == sizeof(float)) {
    static_cast<float*>(cell.object)[column - piece.first] = static_cast<float>(value);
  } else {
    const auto text = texts.find({cell.access, value});
    if (!cell.access || (cell.kind == CellKind::Text && text == texts.end())) return false;
    cell.access->set(cell, value, text == texts.end() ? nullptr : text->second.get());
  }
  return true;
}

/// Every cell was read before the first is written, so tables may share their cells.
void change(Cells& table, const Instruction& instruction, const Texts& texts) {
  const double* numbers = instruction.numbers;
  const auto at = [&](Size index) { return static_cast<Size>(numbers[index]); };
  if (table.rows.size() != at(1)) return;
  const bool moves = instruction.order == Order::Move;
  const Size width = at(2);
  std::vector<Numbers> old(moves ? table.rows.size() : 0);
  for (Size next = 3 + width; moves && next < instruction.count; next += 2)
    old[at(next + 1)] = table.rows[at(next + 1)].values;
  for (Size next = 3 + width; next < instruction.count; next += 1 + (moves ? 1 : width)) {
    Row& row = table.rows[at(next)];
    const Numbers* source = moves ? &old[at(next + 1)] : nullptr;
    for (Size k = 0, piece = 0; k < width; ++k) {
      const Size column = at(3 + k);
      if (column >= row.values.size() || (source && column >= source->size())) continue;
      const double value = source ? (*source)[column] : numbers[next + 1 + k];
      if (set(pieceOf(row, column, piece), column, value, texts)) row.values[column] = value;
    }
  }
}

Row& startPiece(Cells& cells, Size index, const Cell& cell, unsigned stride) {
  if (index >= cells.rows.size()) cells.rows.resize(index + 1);
  Row& row = cells.rows[index];
  row.pieces.push_back({cell, static_cast<unsigned>(row.values.size()), stride});
  return row;
}

template <class T>
void addRun(Cells& cells, Size row, const T* first, Size count) {
  if (count == 0) return;
  const Cell cell{0, const_cast<T*>(first), nullptr, 0, CellKind::Real};
  Numbers& values = startPiece(cells, row, cell, sizeof(T)).values;
  values.insert(values.end(), first, first + count);
}

struct Operands {
  Cells sides[2];
  bool given[2] = {false, false};
};

Operands& operandsOf(int probe) {
  static thread_local std::map<int, Operands> all;
  return all[probe];
}

template <class T>
void putAs(const Sink& sink, void* address) {
  put(sink, *static_cast<T*>(address), Best());
}

} // namespace

void addCell(Cells& cells, Size row, const Cell& cell) {
  startPiece(cells, row, cell, 0).values.push_back(cell.value);
}

void addCells(Cells& cells, Size row, const double* first, Size count) {
  addRun(cells, row, first, count);
}

void addCells(Cells& cells, Size row, const float* first, Size count) {
  addRun(cells, row, first, count);
}

/// FNV-1a.
Hash hashOf(const void* bytes, Size count, Hash start) {
  Hash hash = start ^ 0xcbf29ce484222325;
  for (Size i = 0; i < count; ++i)
    hash = (hash ^ static_cast<const unsigned char*>(bytes)[i]) * 0x100000001b3;
  return hash;
}

void putStored(const Sink& sink, Size row, void* address, char type) {
  const Sink one{sink.cells, row, Axis::Within};
  switch (type) {
  case 'B': return putAs<std::uint8_t>(one, address);
  case 'b': return putAs<std::int8_t>(one, address);
  case 'H': return putAs<std::uint16_t>(one, address);
  case 'h': return putAs<std::int16_t>(one, address);
  case 'i': return putAs<std::int32_t>(one, address);
  case 'q': return putAs<std::int64_t>(one, address);
  case 'f': return putAs<float>(one, address);
  case 'd': return putAs<double>(one, address);
  default: return;
  }
}

void callFrom(int function, int call) {
  callers[function % mostProbes].store(call, std::memory_order_relaxed);
}

bool isCalledFrom(int function, int call) {
  return callers[function % mostProbes].load(std::memory_order_relaxed) == call;
}

void visit(int probe) {
  if (probe != 0) Trial::get().report(Record::Visit, probe, {});
}

void visitOnce(int probe) {
  std::atomic<bool>& flag = visited[probe % mostProbes];
  if (flag.load(std::memory_order_relaxed)) return;
  flag = true;
  visit(probe);
}

void decide(int probe, const double* outcome) {
  if (probe != 0) Trial::get().report(Record::Visit, probe, Numbers(outcome, outcome + !!outcome));
}

int& watchingProbe() {
  static int probe = 0;
  return probe;
}

struct Point::State {
  int probe;
  const std::vector<Instruction>& orders;
  std::vector<Cells> tables;
};

bool isWanted(int probe) {
  const auto* orders = probe == 0 ? nullptr : Trial::get().ordersFor(probe);
  return orders && (orders->size() > 1 || orders->front().order != Order::Record ||
                    !visited[probe % mostProbes]);
}

Point::Point(int probe) {
  if (isWanted(probe)) state_ = new State{probe, *Trial::get().ordersFor(probe), {}};
}

Point::~Point() {
  if (!state_) return;
  bool recorded = false;
  // What one probe overwrites, a later one may put back.
  static thread_local Texts& texts = *new Texts;
  for (const Instruction& each : state_->orders)
    if (each.order != Order::Record) keepTexts(state_->tables[each.table()], texts);
  for (const Instruction& each : state_->orders) {
    if (each.order != Order::Record) {
      change(state_->tables[each.table()], each, texts);
    } else if (!visited[state_->probe % mostProbes].exchange(true)) {
      for (Size i = 0; i < state_->tables.size(); ++i)
        Trial::get().report(Record::Table, state_->probe, contentsOf(state_->tables[i], i));
      recorded = true;
    }
  }
  delete state_;
  if (recorded) Trial::get().recorded();
}

void Point::nextTable() { state_->tables.emplace_back(); }

Cells& Point::table() { return state_->tables.back(); }

Cells& operand(int probe, Side side) {
  Cells& cells = operandsOf(probe).sides[side != Side::Truth];
  cells.rows.resize(1);
  cells.rows[0].values.clear();
  cells.rows[0].pieces.clear();
  return cells;
}

void name(Cells& operand, const char* text) {
  constexpr Size longestName = 60;
  static thread_local std::map<double, bool> named;
  Numbers numbers{operand.rows[0].values[0]};
  if (!named.emplace(numbers[0], true).second) return;
  for (; *text && numbers.size() <= longestName; ++text)
    numbers.push_back(static_cast<unsigned char>(*text));
  Trial::get().report(Record::Name, 0, numbers);
}

void operandGiven(int probe, Side side) {
  Operands& operands = operandsOf(probe);
  operands.given[side != Side::Truth] = true;
  if (!operands.given[0] || !operands.given[1]) return;
  operands.given[0] = operands.given[1] = false;
  const Numbers& truth = operands.sides[0].rows[0].values;
  const Numbers& predicted = operands.sides[1].rows[0].values;
  if (truth.size() != predicted.size()) return;
  Numbers pairs;
  for (Size i = 0; i < truth.size(); ++i) {
    const double given = predicted[i];
    pairs.push_back(truth[i]);
    pairs.push_back(side == Side::Shortfall ? truth[i] - given
                    : side == Side::Excess  ? truth[i] + given
                                            : given);
  }
  Trial::get().report(Record::Scores, probe, pairs);
}

} // namespace leakproof_probe
