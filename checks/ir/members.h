// The members of each type of the IR, for packing.
#pragma once

#include "checks/ir/ir.h"
#include "checks/ir/packing.h"

namespace leakproof::ir {

LEAKPROOF_PACKED(Location, file, line, column, begin, end, inMacro)
LEAKPROOF_PACKED(Field, name, type)
LEAKPROOF_PACKED(Type, kind, reference, constant, name, tag, element, rows, columns, isRowMajor,
                 fields)
LEAKPROOF_PACKED(Node, op, operation, type, index, number, name, where, parts)
LEAKPROOF_PACKED(Variable, name, type)
LEAKPROOF_PACKED(Function, key, name, where, variables, parameters, result, body, isMethod,
                 isPublic, isInline, hasErrors)
LEAKPROOF_PACKED(Global, key, initialiser)
LEAKPROOF_PACKED(Override, record, method, target)
LEAKPROOF_PACKED(Problem, where, message, isMissingHeader, isFaultOfItsOwn)
LEAKPROOF_PACKED(RoleComment, where, line, role, variable)
LEAKPROOF_PACKED(Unit, files, types, functions, globals, overrides, needs, problems, unmodelled,
                 roles)

} // namespace leakproof::ir
