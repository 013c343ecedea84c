// Hands the calls of C on to the probes.
#include "runtime/probe/for_c.h"

#include "runtime/probe/probes.h"

#include <string>

namespace {

namespace probe = leakproof_probe;

/// An array of fixed size may be far larger than the data in it.
constexpr long mostNumbersOfATable = 1 << 21;
thread_local long numbersLeft = 0;

probe::Point& pointAt(void* point) { return *static_cast<probe::Point*>(point); }

template <class T>
void addAs(void* point, const void* first, long count, long width) {
  const probe::Run<const T> run = probe::first(static_cast<const T*>(first), count);
  if (width > 0)
    pointAt(point).addFlat(run, width);
  else
    pointAt(point).add(run);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
void leakproof_probe_callFrom(int function, int call) { probe::callFrom(function, call); }
int leakproof_probe_isCalledFrom(int function, int call) {
  return probe::isCalledFrom(function, call);
}
void leakproof_probe_visit(int number) { probe::visit(number); }
void leakproof_probe_visitOnce(int number) { probe::visitOnce(number); }
void leakproof_probe_decide(int number, double outcome) { probe::decide(number, &outcome); }

void leakproof_probe_giveNumber(int number, int side, double value) {
  probe::give(number, static_cast<probe::Side>(side), value);
}

void leakproof_probe_giveText(int number, int side, const char* text) {
  probe::give(number, static_cast<probe::Side>(side), std::string(text ? text : ""));
}

void* leakproof_probe_open(int number) {
  return probe::isWanted(number) ? new probe::Point(number) : nullptr;
}

void leakproof_probe_close(void* point) { delete &pointAt(point); }

void leakproof_probe_nextTable(void* point) {
  numbersLeft = mostNumbersOfATable;
  pointAt(point).nextTable();
}

void leakproof_probe_beforeRows(void* point) { pointAt(point).beforeRows(); }
void leakproof_probe_nextRow(void* point) { pointAt(point).nextRow(); }

void leakproof_probe_number(void* point, double number) {
  if (numbersLeft-- > 0) pointAt(point).add(number);
}

void leakproof_probe_text(void* point, const char* text) { pointAt(point).add(text); }

void leakproof_probe_numbers(void* point, const void* first, long count, long width, int size,
                             int isReal, int isSigned) {
  if (isReal)
    (size == 4   ? addAs<float>
     : size == 8 ? addAs<double>
                 : addAs<long double>)(point, first, count, width);
  else if (size == 1)
    (isSigned ? addAs<signed char> : addAs<unsigned char>)(point, first, count, width);
  else
    (size == 2   ? addAs<short>
     : size == 4 ? addAs<int>
                 : addAs<long long>)(point, first, count, width);
}
// NOLINTEND(readability-identifier-naming)
