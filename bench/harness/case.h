// What is measured, and who takes part.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "bench/harness/trial.h"

namespace bench {

// How much one call needs of one of the machine's limits: operations or bytes.
struct Demand {
  std::string limit;  // an operation of bench/limits.cpp
  double amount;
};

// Reading `bytes` from the nearest cache that holds them all.
Demand reading(double bytes);

struct Case {
  std::string family;  // a row of the summary, with one mean and one worst case
  std::string operation;
  std::vector<int64_t> sizes;
  int threads = 1;

  // The work of one call, for showing a rate. Give one, or neither to show times alone.
  double flops = 0;
  double bytes = 0;

  // The slowest of these sets the hardware's limit.
  std::vector<Demand> demands;

  // Other families, which have a case of the same sizes and threads. The contenders of the first
  // are this case's peers; those of the second are shown, but do not count.
  std::string peers_from;
  std::string beside;
};

// Prepares the operands and calls Trial::measure().
using Body = std::function<void(Trial&)>;

// A case and its contenders. A contender that is entered several times scores its best.
class Race {
 public:
  struct Entry {
    std::string contender;
    Body body;
    std::string python_module;  // instead of a body
  };

  explicit Race(Case subject) : subject_(std::move(subject)) {}

  Race& lanemath(const Body& body) { return enter("lanemath", body); }
  Race& openblas(const Body& body) { return enter("openblas", body); }
  Race& mkl(const Body& body) { return enter("mkl", body); }
  Race& onednn(const Body& body) { return enter("onednn", body); }
  Race& plain(const Body& body) { return enter("plain", body); }
  Race& blas(const Body& body) { return openblas(body).mkl(body); }

  // For a body that uses classic exports alone, so that --against can run it too.
  Race& classic(const Body& body) { return lanemath(body).enter("against", body); }

  // Enters with_<contender>() of bench/python/<module>.py. The contender is a package's name.
  Race& python(const std::string& module, const std::string& contender);

  [[nodiscard]] const Case& subject() const { return subject_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  Race& enter(const std::string& contender, const Body& body);

  Case subject_;
  std::vector<Entry> entries_;
};

std::deque<Race>& races();

Race& add(Case subject);

// A file adds its cases with `const Registration dot_registration(add_dot_family);`.
struct Registration {
  explicit Registration(void (*add_cases)()) { add_cases(); }
};

}  // namespace bench
