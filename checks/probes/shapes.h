// Code that reads all the numbers in a variable, written from its type alone.
#pragma once

#include "checks/ir/ir.h"

namespace leakproof::probes {

struct Reading {
  /// For each run of numbers, statements that hand it to `leakproof_at` as a table.
  std::vector<std::string> tables;
  bool namesFields = false, followsHeap = false;
};

/// Adds the containers, arrays, matrices, linked lists and blocks of the heap that `expression`
/// leads to.
void addReading(Reading& reading, const std::string& expression, const ir::Unit& unit,
                ir::TypeId type);

} // namespace leakproof::probes
