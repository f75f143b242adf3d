// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "cipherlane/sim/cpu_stopwatch.hpp"
#include "fhe.hpp"

/// What a program needs that a study's Python starts: options in, measurements out.
namespace cipherlane::studies {

/// Arguments of the form NAME=VALUE. What is missing or malformed throws a ConfigError.
class Options {
 public:
  Options(int argc, char** argv);

  bool has(const std::string& name) const { return values_.count(name) > 0; }
  const std::string& text(const std::string& name) const;
  std::uint64_t number(const std::string& name) const;
  /// From `scheme` and the options that are named as the other fields. Absent ones are 0.
  fhe::Settings settings() const;

 private:
  std::map<std::string, std::string> values_;
};

/// One line of JSON. Names and texts are the program's own, and need no escaping.
class Line {
 public:
  Line& set(const std::string& name, double number);
  Line& set(const std::string& name, const fhe::Values& numbers);
  Line& set(const std::string& name, std::string_view text);
  /// The ring, the modulus and the security that they have.
  Line& set_lattice(std::uint32_t ring_dimension, std::uint32_t modulus_bits);

  /// Adds `peak_rss_bytes`, the most memory that the process has had so far, and prints at once.
  void print() const;

 private:
  std::map<std::string, std::string> fields_;
};

/// Runs `task`, adds its processor time to `total_ms`, and returns what it returns.
template <typename Task>
decltype(auto) timed(double& total_ms, Task&& task) {
  struct Lap {
    double& total;
    Duration start = sim::thread_cpu_time();
    ~Lap() { total += to_seconds(sim::thread_cpu_time() - start) * 1e3; }
  };
  const Lap lap{total_ms};
  return std::forward<Task>(task)();
}

/// The body of `main`: prints what `program` throws, and gives the exit status.
int run_probe(int argc, char** argv, const std::function<void(const Options&)>& program);

}  // namespace cipherlane::studies
