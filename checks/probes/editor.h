// Writes probes into the user's text. It only ever inserts.
#pragma once

#include "checks/probes/plan.h"
#include "checks/probes/timeline.h"

#include <set>

namespace leakproof::probes {

/// Probes in one seam run in this order.
enum class Turn : std::uint8_t { Origin, Rows, AfterFit, Cut, BeforeFit, Side, Mark };

/// Probes are written in C++, and the editor respells the plainer ones for such a unit.
bool isC(const ir::Unit& unit);

/// A statement that runs `code` if the probe has orders. The code calls the probes of C, on
/// `leakproof_at`.
std::string pointInC(const std::string& probe, const std::string& code);

class Editor {
public:
  explicit Editor(const PlanOptions& options)
      : nextProbe_(options.firstProbe), barred_(options.barred) {}

  int newProbe() { return nextProbe_++; }

  /// C++ that gives `probe` in a function that was entered through `caller`, and 0 otherwise.
  std::string guarded(int probe, rows::SiteId caller);

  /// A condition that holds while the statement runs. Empty if it cannot be marked.
  std::string during(const Seam& statement);

  bool canReachTables(const Seam& seam);
  bool insert(const Seam& seam, Turn turn, std::string statement);

  static bool canWrap(const ir::Node& node);
  /// Puts `opening` before the expression and `closing` after it.
  void wrap(const ir::Unit& unit, const ir::Node& node, std::string opening,
            std::string closing = ")");

  std::string_view textOf(const ir::Unit& unit, const ir::Location& where);

  std::map<std::string, std::string> sources();

private:
  struct Insertion {
    std::size_t offset;
    /// Closings come first, from the inside out; then statements by their turn, then openings from
    /// the outside in.
    std::int64_t rank;
    std::size_t serial;
    std::string text;
  };

  const std::string& contentsOf(const std::string& file);
  std::optional<std::size_t> offsetOf(const Seam& seam);
  void add(const std::string& file, std::size_t offset, std::int64_t rank, std::string text);
  /// The number of the call, after marking every call of its function; 0 if it needs no mark.
  int markCalls(rows::SiteId call, const rows::Site& inside, int function);

  int nextProbe_;
  Lines barred_;
  std::map<std::string, std::string> contents_;
  std::map<std::string, std::vector<Insertion>> insertions_;
  std::map<std::string, int> functions_;
  /// By the function's number, the file and the offsets.
  std::map<std::tuple<int, std::string, std::uint32_t, std::uint32_t>, int> calls_;
};

} // namespace leakproof::probes
