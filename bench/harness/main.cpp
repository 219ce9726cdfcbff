// The native half of bench/scoreboard.py.
//
//   lanemath_bench                    lists the cases, as JSON
//   lanemath_bench CONTENDER LIBRARY  times the cases that it reads, one JSON object a line
#include <iostream>
#include <nlohmann/json.hpp>

#include "bench/harness/case.h"

namespace bench {
namespace {

using nlohmann::json;

json describe(const Race& race) {
  const Case& subject = race.subject();
  json demands = json::object();
  for (const Demand& demand : subject.demands) demands[demand.limit] = demand.amount;
  json entries = json::object();
  for (const Race::Entry& entry : race.entries()) entries[entry.contender] = entry.python_module;
  return {{"family", subject.family}, {"operation", subject.operation},
          {"sizes", subject.sizes},   {"threads", subject.threads},
          {"flops", subject.flops},   {"bytes", subject.bytes},
          {"demands", demands},       {"peers_from", subject.peers_from},
          {"beside", subject.beside}, {"entries", entries}};
}

void list_cases() {
  json cases = json::array();
  for (const Race& race : races()) cases.push_back(describe(race));
  std::cout << cases << '\n';
}

json attempt(const Race& race, const std::string& contender, const Library& library) {
  std::optional<double> best;
  std::string reason = "it measured nothing";
  for (const Race::Entry& entry : race.entries()) {
    if (entry.contender != contender || !entry.body) continue;
    Trial trial(library);
    try {
      entry.body(trial);
    } catch (const Unavailable& unavailable) {
      reason = unavailable.what();
    }
    const auto seconds = trial.seconds();
    if (seconds && (!best || *seconds < *best)) best = seconds;
  }
  return best ? json{{"seconds", *best}} : json{{"skipped", reason}};
}

void reply(const json& message) { std::cout << message << '\n' << std::flush; }

void time_cases(const std::string& contender, const std::string& path) {
  const Library library(path);
  reply({{"version", library.version(contender)}});
  for (std::string line; std::getline(std::cin, line);) {
    reply(attempt(races().at(json::parse(line).at("index")), contender, library));
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (argc == 3) {
    bench::time_cases(argv[1], argv[2]);
  } else {
    bench::list_cases();
  }
  return 0;
} catch (const bench::Unavailable& unavailable) {
  bench::reply({{"lacking", unavailable.what()}});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "lanemath_bench: " << error.what() << '\n';
  return 1;
}
