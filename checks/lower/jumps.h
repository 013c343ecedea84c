// The IR has no goto. A function is lowered with marks, which then become branches and loops.
#pragma once

#include "checks/ir/ir.h"

namespace leakproof::lower {

/// Labels are numbered from 1 within their function.
ir::Node labelMark(std::uint32_t label);
ir::Node jumpMark(std::uint32_t label, const ir::Location& where);

/// Removes the marks. A jump into a statement from outside it stays as unread code named "goto".
/// `flagType` is the type of the variables that are added.
void structureJumps(ir::Function& function, ir::TypeId flagType);

/// Whether control cannot reach the end of the statement, because it returns or stops.
bool leavesFunction(const ir::Node& statement);

} // namespace leakproof::lower
