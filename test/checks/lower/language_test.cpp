// One pipeline, with a step spelt in many ways. It leaks when `seen` is all rows, and is clean when
// `seen` is the training side.
#include "test/tool/fix/examples.h"

#include <gmock/gmock.h>

namespace leakproof::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* head = R"(#include "examples.h"
#include <any>
#include <condition_variable>
#include <coroutine>
#include <cstring>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <numeric>
#include <optional>
#include <pthread.h>
#include <queue>
#include <ranges>
#include <span>
#include <stack>
#include <variant>
#include <mpi.h>
using namespace std;
using namespace std::placeholders;
template <class F> struct Guard { F f; ~Guard() { f(); } };
template <class F> Guard(F) -> Guard<F>;
template <class... F> struct Either : F... { using F::operator()...; };
template <class... F> Either(F...) -> Either<F...>;
struct Job { Scaler& scaler; const Table& rows; };
struct Step { virtual void run(Job) = 0; };
struct Fit : Step { void run(Job job) override { job.scaler.fit(job.rows); } };
struct Fitter { Job job; ~Fitter() { job.scaler.fit(job.rows); } };
struct Owner { Fitter fitter; };
struct Fitted { Scaler scaler; explicit Fitted(const Table& rows) { scaler.fit(rows); } };
struct Generic { Scaler& scaler; template <class T> void operator()(const T& rows) { scaler.fit(rows); } };
template <class R> struct Column { R* at; auto& operator*() const { return at->x[0]; }
  Column& operator++() { ++at; return *this; } bool operator!=(const Column& other) const { return at != other.at; } };
struct Numbers {
  struct promise_type { double last; Numbers get_return_object() { return {coroutine_handle<promise_type>::from_promise(*this)}; }
    suspend_always initial_suspend() { return {}; } suspend_always final_suspend() noexcept { return {}; }
    suspend_always yield_value(double x) { last = x; return {}; } void return_value(double x) { last = x; } void unhandled_exception() {} };
  coroutine_handle<promise_type> handle;
  bool next() { handle.resume(); return !handle.done(); }
};
Numbers eachOf(const vector<double>& v) { for (double x : v) co_yield x; co_return 0; }
Numbers totalOf(const vector<double>& v) { co_return accumulate(v.begin(), v.end(), 0.0); }
struct Adder { using iterator_category = output_iterator_tag; using value_type = void; using difference_type = long; using pointer = void; using reference = void;
  double* sum; Adder& operator*() { return *this; } Adder& operator++() { return *this; } Adder& operator=(double x) { *sum += x; return *this; } };
double sumOf(const Table& rows) { double sum = 0; for (auto& r : rows) sum += r.x[0]; return sum; }
struct All {}; struct Own {};
double halves(const double* p, size_t n) { return n == 1 ? *p : halves(p, n / 2) + halves(p + n / 2, n - n / 2); }
double sumFrom(const vector<double>& v, size_t i) { return i == v.size() ? 0 : v[i] + sumFrom(v, i + 1); }
double topOf(const double* p, size_t n) { if (n == 0) return 0; return max(*p, topOf(p + 1, n - 1)); }
double carry(const vector<double>& v, size_t i, double sum) { if (i >= v.size()) return sum; return carry(v, i + 1, sum + v[i]); }
void shift(Table& rows, size_t i, double by) { if (i < rows.size()) { rows[i].x[0] -= by; shift(rows, i + 1, by); } }
)";

class Language : public Examples {
protected:
  void expectToFollow(const std::string& statements) { programs_.push_back(statements); }

  // All of a test's programs are checked in one run, which reads their headers once.
  void TearDown() override {
    const bool hasPolicies = std::ranges::any_of(programs_, [](const std::string& each) {
      return each.find("execution::") != std::string::npos;
    });
    for (std::size_t i = 0; i < programs_.size(); ++i)
      for (const std::string seen : {"rows", "train"})
        put(seen + std::to_string(i) + ".cpp",
            (hasPolicies ? "#include <execution>\n#include <tbb/parallel_for.h>\n" : "") +
                std::string(head) +
                "int main(int argc, char**) {\n"
                "Table rows = load(), train, test; split(rows, train, test);\n"
                "Scaler scaler; double mean = 0; const Table& seen = " +
                seen + ";\nconstexpr bool LEAKS = " + (seen == "rows" ? "true;\n" : "false;\n") +
                programs_[i] + "\ncout << Model(train).error(test);\n}\n");
    const Output output = run("leakproof check . -- -std=c++20");
    EXPECT_EQ(output.status, 1) << output.err;
    EXPECT_THAT(output.err, HasSubstr(" " + std::to_string(2 * programs_.size()) + " pipelines"));
    const auto checksIn = [&](const std::string& file) {
      Strings checks;
      for (const std::string& finding : output.findings())
        if (finding.starts_with(file + ".cpp")) checks.push_back(finding.substr(finding.find(' ')));
      return checks;
    };
    for (std::size_t i = 0; i < programs_.size(); ++i) {
      EXPECT_EQ(checksIn("rows" + std::to_string(i)), Strings{" fit-before-split"}) << programs_[i];
      EXPECT_EQ(checksIn("train" + std::to_string(i)), Strings{}) << programs_[i];
    }
    Examples::TearDown();
  }

  /// Each fits `scaler` on `seen`.
  void expectFits(const Strings& spellings) {
    for (const std::string& each : spellings)
      expectToFollow("{" + each + "}\nscaler.transform(train); scaler.transform(test);");
  }

  /// Each makes `mean` of `v`, which is a column of `seen`.
  void expectStatistics(const Strings& spellings) {
    for (const std::string& each : spellings)
      expectToFollow("vector<double> v; for (auto& r : seen) v.push_back(r.x[0]);\n{" + each +
                     "}\nfor (Row& r : train) r.x[0] -= mean; for (Row& r : test) r.x[0] -= mean;");
  }

  /// Each takes `mean` from the rows of `side`.
  void expectWrites(const Strings& spellings) {
    for (const std::string& each : spellings)
      expectToFollow("for (auto& r : seen) mean += r.x[0] / seen.size();\n"
                     "auto centre = [&](Table& side) {" +
                     each + "};\ncentre(train); centre(test);");
  }

  /// Each makes `mean` of all rows if `LEAKS`, and else of the training rows.
  void expectChoices(const Strings& spellings) {
    for (const std::string& each : spellings)
      expectToFollow("{" + each +
                     "}\nfor (Row& r : train) r.x[0] -= mean; for (Row& r : test) r.x[0] -= mean;");
  }

private:
  Strings programs_;
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long spelling takes two lines.
TEST_F(Language, JumpsAndHandlers) {
  expectFits({
      "if (argc > 1) goto other; scaler.fit(train); goto done; other: scaler.fit(seen); done:;",
      "scaler.fit(seen); goto done; scaler.fit(rows); done:;",
      "for (int i = 0; i < argc; ++i) for (int j = 0; j < argc; ++j) if (i > j) goto found;"
      "found: scaler.fit(seen);",
      "again: scaler.fit(seen); if (--argc > 3) { cout << argc; goto again; }",
      "try { scaler.fit(seen); } catch (const exception&) { return 1; }",
      "try { stoi(\"x\"); scaler.fit(train); } catch (int) { throw; } catch (...) { "
      "scaler.fit(seen); }",
      "try { [&] { Scaler made; made.fit(seen); throw made; }(); } catch (Scaler& s) { scaler = s; "
      "}",
      "try { Fitter fitter{{scaler, seen}}; throw 1; } catch (int) {}",
      "Scaler made; try { made.fit(seen); throw 1; } catch (int) { scaler = made; }",
  });
  expectStatistics({"size_t i = 0; next: mean += v[i] / v.size(); if (++i < v.size()) goto next;"});
  expectToFollow("[&] { if (argc > 9) goto end; scaler.fit(seen); scaler.transform(train);"
                 "scaler.transform(test); end: cout << argc; }();");
  expectToFollow("scaler.fit(seen); scaler.transform(train); scaler.transform(test);"
                 "exit(Model(train).error(test) > 1);");
}

TEST_F(Language, Destructors) {
  expectFits({
      "Guard guard{[&] { scaler.fit(seen); }};",
      "[&] { Fitter fitter{{scaler, seen}}; return 1; }();",
      "do { Fitter fitter{{scaler, seen}}; break; } while (false);",
      "unique_ptr<Fitter> fitter(new Fitter{{scaler, seen}});",
      "shared_ptr<void> guard(nullptr, [&](void*) { scaler.fit(seen); });",
      "const auto& kept = Fitter{{scaler, seen}};",
      "Owner owner{{{scaler, seen}}};",
      "Fitter{{scaler, seen}};",
      "auto* fitter = new Fitter{{scaler, seen}}; delete fitter;",
  });
}

TEST_F(Language, Bases) {
  expectFits({
      "struct Named : Scaler { int id; }; Scaler s; s.fit(seen); Named named{s, 1}; scaler = "
      "named;",
      "struct Kept : Scaler { Kept(const Scaler& s) : Scaler(s) {} }; Scaler s; s.fit(seen); "
      "scaler = Kept(s);",
  });
}

TEST_F(Language, RecursionOverRows) {
  expectStatistics({
      "mean = sumFrom(v, 0) / v.size();",
      "mean = topOf(v.data(), v.size());",
      "mean = halves(v.data(), v.size());",
      "mean = carry(v, 0, 0) / v.size();",
  });
  expectWrites({"shift(side, 0, mean);"});
}

TEST_F(Language, Callables) {
  expectFits({
      "auto fit = &Scaler::fit; (scaler.*fit)(seen);",
      "auto fit = &Scaler::fit; (&scaler->*fit)(seen);",
      "Fit fit; Step& step = fit; auto run = &Step::run; (step.*run)({scaler, seen});",
      "bind(&Scaler::fit, &scaler, _1)(seen);",
      "function<void()> f = bind(&Scaler::fit, ref(scaler), cref(seen)); f();",
      "bind([](const Table& t, Scaler& s) { s.fit(t); }, _2, _1)(scaler, seen);",
      "bind_front(&Scaler::fit, &scaler)(seen);",
      "not_fn([&](const Table& t) { scaler.fit(t); return true; })(seen);",
      "thread(Generic{scaler}, cref(seen)).join();",
      "promise<Table> p; auto f = p.get_future(); thread t([&] { scaler.fit(f.get()); }); "
      "p.set_value(seen);",
      "mem_fn(&Scaler::fit)(scaler, seen);",
      "apply([](Scaler& s, const Table& t) { s.fit(t); }, tie(scaler, seen));",
      "once_flag flag; call_once(flag, &Scaler::fit, ref(scaler), cref(seen));",
      "thread(&Scaler::fit, &scaler, cref(seen)).join();",
      "vector<thread> all; all.emplace_back([](Scaler& s, Table t) { s.fit(t); }, ref(scaler), "
      "seen);",
      "Job job{scaler, seen}; pthread_t id; pthread_create(&id, nullptr, [](void* p) -> void* {"
      "Fit().run(*static_cast<Job*>(p)); return nullptr; }, &job);",
  });
}

TEST_F(Language, Holders) {
  expectFits({
      "optional<Scaler> box; box.emplace(); box->fit(seen); if (box) scaler = *box;",
      "any box = Scaler(); any_cast<Scaler>(&box)->fit(seen); scaler = any_cast<Scaler>(box);",
      "variant<int, Scaler> box; box.emplace<1>().fit(seen); scaler = get<1>(box);",
      "variant<int, Scaler> box = Scaler(); if (auto* s = get_if<Scaler>(&box)) s->fit(seen);"
      "scaler = get<Scaler>(box);",
      "variant<Scaler, int> box; visit(Either{[&](Scaler&) { scaler.fit(seen); }, [](int) {}}, "
      "box);",
      "variant<Scaler> box; visit([&](auto& s) { s.fit(seen); }, box); scaler = get<0>(box);",
      "tuple<int, Scaler> both; get<Scaler>(both).fit(seen); scaler = get<1>(both);",
      "promise<Scaler> p; auto f = p.get_future(); Scaler s; s.fit(seen); p.set_value(s); scaler = "
      "f.get();",
      "packaged_task<Scaler()> task([&] { Scaler s; s.fit(seen); return s; });"
      "auto f = task.get_future(); thread(std::move(task)).join(); scaler = f.get();",
      "future<Scaler> f; f = async([&] { Scaler s; s.fit(seen); return s; }); scaler = f.get();",
      "Scaler s; s.fit(seen); new (&scaler) Scaler(s);",
      "scaler = optional<Fitted>(in_place, seen)->scaler;",
      "scaler = make_optional<Fitted>(seen)->scaler;",
      "scaler = make_from_tuple<Fitted>(tie(seen)).scaler;",
      "scaler = make_unique<Fitted>(cref(seen))->scaler;",
      "auto both = make_shared<pair<int, Scaler>>(); shared_ptr<Scaler>(both, "
      "&both->second)->fit(seen); scaler = both->second;",
      "struct Derived { All base; Scaler own; } derived; All* base = &derived.base; "
      "((Derived*)base)->own.fit(seen); scaler = derived.own;",
      "map<int, Fitted> all; all.try_emplace(1, seen); scaler = all.at(1).scaler;",
      "Job job(scaler, seen); Fit().run(job);",
  });
}

TEST_F(Language, ViewsWriteThrough) {
  expectWrites({
      "for (Row& r : span(side)) r.x[0] -= mean;",
      "for (Row& r : side) { span<double> x; x = r.x; x = x.first(1); x[0] -= mean; }",
      "for (Row& r : side) for (double& x : span(r.x.data(), 2)) x -= mean;",
      "for (Row& r : side | views::reverse) r.x[0] -= mean;",
      "for (Row& r : side | views::filter([](Row& r) { return r.x[0] > 0; })) r.x[0] -= mean;",
      "for (auto i : views::iota(size_t(0), side.size())) side[i].x[0] -= mean;",
      "ranges::for_each(side, [&](auto& x) { x[0] -= mean; }, &Row::x);",
      "vector<reference_wrapper<Row>> all; for (Row& r : side) all.push_back(r);"
      "for (Row& r : all) r.x[0] -= mean;",
      "for (auto& x : side | views::transform(&Row::x)) x[0] -= mean;",
      "for (double& x : side | views::transform(&Row::x) | views::join) x -= mean;",
      "vector<span<double>> all; for (Row& r : side) all.emplace_back(r.x); for (auto x : all) "
      "x[0] -= mean;",
      "Column<Row> first{side.data()}, last{side.data() + side.size()};"
      "transform(first, last, first, [&](double x) { return x - mean; });",
      "for (Row& r : side) ranges::transform(r.x, r.x.begin(), bind(minus<>(), _1, mean));",
      "tbb::parallel_for(size_t(0), side.size(), [&](size_t i) { side[i].x[0] -= mean; });",
      "for_each(execution::par, side.begin(), side.end(), [&](Row& r) { r.x[0] -= mean; });",
  });
}

TEST_F(Language, WorkInBlocksIsNoFit) {
  expectWrites({
      "for (size_t t = 0; t < 4; ++t) for (size_t i = t; i < side.size(); i += 4) side[i].x[0] -= "
      "mean;",
      "const size_t n = side.size(); for (size_t t = 0; t < 4; ++t) thread([&, t] {"
      "for (size_t i = t * n / 4; i < (t + 1) * n / 4; ++i) side[i].x[0] -= mean; }).join();",
  });
}

TEST_F(Language, WhatConstantsSwitchOffIsClean) {
  expectChoices({
      "unsigned flags = 1; if (LEAKS) flags |= 4; mean = flags & (1 << 2) ? sumOf(rows) : "
      "sumOf(train);",
      "optional<double> given; if (!LEAKS) given = sumOf(train); mean = given ? *given : "
      "sumOf(rows);",
      "variant<All, Own> way; if (!LEAKS) way = Own{};"
      "mean = visit(Either{[&](All) { return sumOf(rows); }, [&](Own) { return sumOf(train); }}, "
      "way);",
      "map<string, function<double()>> ways{{\"all\", [&] { return sumOf(rows); }}, {\"own\", [&] "
      "{ return sumOf(train); }}};"
      "mean = ways.at(LEAKS ? \"all\" : \"own\")();",
      "const size_t n = LEAKS ? rows.size() : train.size();"
      "for (size_t i = 0; i < rows.size(); ++i) { if (i == n) break; mean += rows[i].x[0]; }",
  });
}

TEST_F(Language, WhatIsOverwrittenIsGone) {
  for (const std::string reset :
       {"memset(sums, 0, sizeof sums);", "fill(sums, sums + 2, 0);", "sums[0] = 0;"})
    expectChoices({"double sums[2] = {}; sums[0] += sumOf(rows);\nif (!LEAKS) " + reset +
                   "\nsums[0] += sumOf(train); mean = sums[0];"});
}

TEST_F(Language, FlatArraysAndTheirRows) {
  expectStatistics({
      "vector<double> flat; for (double x : v) { flat.push_back(x); flat.push_back(x); }"
      "auto* pairs = reinterpret_cast<double (*)[2]>(flat.data());"
      "for (size_t i = 0; i < v.size(); ++i) mean += pairs[i][0];",
      "static double pairs[999][2]; for (size_t i = 0; i < v.size(); ++i) pairs[i][0] = v[i];"
      "const double* flat = &pairs[0][0]; for (size_t i = 0; i < v.size(); ++i) mean += flat[i * "
      "2];",
  });
}

TEST_F(Language, Coroutines) {
  expectStatistics({
      "for (Numbers all = eachOf(v); all.next();) mean += all.handle.promise().last;",
      "Numbers total = totalOf(v); total.next(); mean = total.handle.promise().last;",
  });
}

TEST_F(Language, AlgorithmsAndViewsReduce) {
  expectStatistics({
      "mean = reduce(execution::par_unseq, v.begin(), v.end());",
      "for (double x : v | views::transform([](double x) { return x * x; })) mean += x;",
      "ranges::sort(v); mean = v[v.size() / 2];",
      "ranges::sort(v); ranges::reverse(v); mean = v[v.size() / 10];",
      "mean = ranges::max(seen, {}, [](const Row& r) { return r.x[0]; }).x[0];",
      "inclusive_scan(v.begin(), v.end(), v.begin()); mean = v.back();",
      "for (double x : v) { char text[32]; snprintf(text, 32, \"%f\", x); mean += atof(text); }",
      "mean = accumulate(Column<const Row>{&seen[0]}, Column<const Row>{&seen[0] + seen.size()}, "
      "0.0);",
      "mean = *set<double>(v.begin(), v.end()).rbegin();",
      "vector<double> all; merge(v.begin(), v.end(), v.end(), v.end(), back_inserter(all)); mean = "
      "all[all.size() / 2];",
      "double sum = accumulate(v.begin(), v.end(), 0.0); FILE* out = fopen(\"sum.bin\", \"w\"); "
      "fwrite(&sum, sizeof sum, 1, out);"
      "fread(&mean, sizeof mean, 1, fopen(\"sum.bin\", \"r\"));",
      "copy(v.begin(), v.end(), Adder{&mean});",
      "make_heap(v.begin(), v.end()); mean = v.front();",
      "stack<double> s; for (double x : v) s.push(x); for (; !s.empty(); s.pop()) mean += s.top();",
  });
}

TEST_F(Language, CollectivesCarryRows) {
  expectStatistics({
      "int size; MPI_Comm_size(MPI_COMM_WORLD, &size); int n = v.size() / size; vector<double> "
      "own(n);"
      "MPI_Scatter(v.data(), n, MPI_DOUBLE, own.data(), n, MPI_DOUBLE, 0, MPI_COMM_WORLD);"
      "double sum = 0; for (double x : own) sum += x;"
      "MPI_Allreduce(&sum, &mean, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);",
      "int rank, size; MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);"
      "double sum = 0; for (size_t i = rank; i < v.size(); i += size) sum += v[i];"
      "MPI_Reduce(&sum, &mean, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);",
      "for (double x : v) mean += x;"
      "MPI_Allreduce(MPI_IN_PLACE, &mean, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);",
      "vector<double> own(v.size()); MPI_Send(v.data(), v.size(), MPI_DOUBLE, 1, 7, "
      "MPI_COMM_WORLD);"
      "MPI_Recv(own.data(), v.size(), MPI_DOUBLE, 0, 7, MPI_COMM_WORLD, nullptr);"
      "for (double x : own) mean += x;",
  });
}
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST_F(Examples, SidesThatNothingPartsAreNoPass) {
  put("main.cpp", "#include \"examples.h\"\n"
                  "int main() { const Table rows = load(), train = rows, test = rows;\n"
                  "std::cout << \"accuracy \" << Model(train).error(test); }\n");
  const Output output = run("leakproof check main.cpp");
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err, HasSubstr("nothing was seen to part these held-out rows"));
}

TEST_F(Examples, AJumpThatIsNotFollowedIsNoPass) {
  for (const std::string jump : {"void* to = &&end; goto *to; end:;",
                                 "goto inside; while (argc--) { inside: scaler.fit(train); }",
                                 "jmp_buf back; if (!setjmp(back)) longjmp(back, 1);"}) {
    put("main.cpp", "#include \"examples.h\"\n#include <csetjmp>\nint main(int argc, char**) {\n"
                    "Table rows = load(), train, test; split(rows, train, test); Scaler scaler;\n" +
                        jump + "\nstd::cout << Model(train).error(test);\n}\n");
    const Output output = run("leakproof check main.cpp");
    EXPECT_EQ(output.status, 2) << jump;
    EXPECT_THAT(output.err, HasSubstr("is not followed here")) << jump;
  }
}

} // namespace
} // namespace leakproof::testing
