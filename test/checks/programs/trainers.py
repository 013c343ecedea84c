"""One front half, leaky or clean, before a trainer that is ever harder to follow."""

from cases import Case

HEAD = """
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <memory>
#include <vector>

struct Row { double x[3], y; UNUSED_MEMBER };
using Table = std::vector<Row>;
using Weights = std::vector<double>;

static double guess(const Weights& w, const Row& row) {
  return w[0] * row.x[0] + w[1] * row.x[1] + w[2] * row.x[2];
}
void step(Weights& w, const Row& row) {
  const double miss = row.y - guess(w, row);
  for (int j = 0; j < 3; ++j) w[j] += 0.01 * miss * row.x[j];
}
static Weights means(const Table& rows) {
  Weights mean(3);
  for (const Row& row : rows)
    for (int j = 0; j < 3; ++j) mean[j] += row.x[j] / rows.size();
  return mean;
}
static void shift(Table& rows, const Weights& by) {
  for (Row& row : rows)
    for (int j = 0; j < 3; ++j) row.x[j] -= by[j];
}
"""

MAIN = """
int main(int argc, char**) {
  UNRELATED
  Table all;
  std::ifstream in("rivers.txt");
  for (Row row; in >> row.x[0] >> row.x[1] >> row.x[2] >> row.y;) all.push_back(row);
  BEFORE
  const std::size_t cut = all.size() * 0.8;
  Table train(all.begin(), all.begin() + cut), test(all.begin() + cut, all.end());
  AFTER
  const Weights w = fit(train, argc);
  double error = 0;
  for (const Row& row : test) error += std::abs(guess(w, row) - row.y);
  std::cout << "MAE " << error / test.size() << '\\n';
}
"""

FITS = {
    "early": ("shift(all, means(all)); // expect: fit-before-split", ""),
    "twice": ("", "shift(train, means(train));\nshift(test, means(test)); // expect: fit-on-test"),
    "clean": ("", "const Weights mean = means(train);\nshift(train, mean);\nshift(test, mean);"),
}

TRAINERS = {
    "loop": """
static Weights fit(const Table& rows, int) {
  Weights w(3);
  for (const Row& row : rows) step(w, row);
  return w;
}""",
    "virtual call": """
struct Learner { virtual void see(Weights&, const Row&) = 0; virtual ~Learner() = default; };
struct Eager : Learner { void see(Weights& w, const Row& row) override { step(w, row); } };
struct Idle : Learner { void see(Weights&, const Row&) override {} };
static Weights fit(const Table& rows, int choice) {
  std::unique_ptr<Learner> learner(choice > 1 ? static_cast<Learner*>(new Idle) : new Eager);
  Weights w(3);
  for (const Row& row : rows) learner->see(w, row);
  return w;
}""",
    "recursion": """
static void descend(Weights& w, const Table& rows, int left) {
  if (left == 0) return;
  descend(w, rows, left - 1);
  if (left % 7 == 0)
    for (const Row& row : rows) step(w, row);
}
static Weights fit(const Table& rows, int) {
  Weights w(3);
  descend(w, rows, 70);
  return w;
}""",
    "missing body": "Weights fit(const Table& rows, int);",
}

UNRELATED = """
  std::vector<double> signal(64);
  for (int i = 0; i < 64; ++i) signal[i] = std::sin(i * 0.1);
  const double peak = *std::max_element(signal.begin(), signal.end());
  for (double& each : signal) each /= peak;
"""


def trainer_cases() -> list[Case]:
    cases = []
    for fit, (before, after) in FITS.items():
        for trainer, code in TRAINERS.items():
            # Rows that go into code which cannot be read are never passed as clean.
            if (fit, trainer) == ("clean", "missing body"):
                continue
            for member, unrelated in ("", ""), ("int spare;", UNRELATED):
                text = HEAD.replace("UNUSED_MEMBER", member) + code + MAIN
                text = text.replace("BEFORE", before).replace("AFTER", after)
                name = f"{fit}, {trainer}" + ", unrelated code" * bool(member)
                cases.append(Case(name, {"main.cpp": text.replace("UNRELATED", unrelated)}))
    return cases
