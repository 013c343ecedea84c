// Rows that are added to a container which holds them already.
#pragma once

#include "checks/lineage/interpreter.h"
#include "checks/lineage/sides.h"

namespace leakproof::lineage {

/// The rows or row numbers, as they go onto the end of the container.
Value appended(Interpreter& in, const Operand& container, Value rows);
/// The row, as an inner loop that does not choose it writes it to one place after another.
Value repeated(Interpreter& in, const Operand& place, Value row);
/// One of several copies of a row.
Value copied(Domain& d, Value row);
/// What is read by row numbers has been through all that they have.
Value withHistoryOf(Domain& d, Value rows, const Route& route);

/// Records whether a write changes a row where it stands.
void noteRewrite(Interpreter& in, const Operand& place, Value value);
/// Where rows were copied that then went to both sides, or 0.
Id copiesBefore(const Survey& survey, const Sides& sides, const std::vector<Sides>& all);

} // namespace leakproof::lineage
