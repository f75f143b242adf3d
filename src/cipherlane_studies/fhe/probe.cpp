// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "probe.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iostream>

#include "../src/exit_status.hpp"
#include "cipherlane/base/error.hpp"

namespace cipherlane::studies {
namespace {

std::string json(double number) {
  if (!std::isfinite(number)) {
    return "null";
  }
  std::array<char, 32> text{};
  char* end = std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 17).ptr;
  return {text.begin(), end};
}

/// getrusage would count the parent's memory from before the exec.
double peak_rss_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  return std::nan("");
}

fhe::Scheme parse_scheme(const std::string& name) {
  const std::map<std::string, fhe::Scheme> schemes = {
      {"bfv", fhe::Scheme::kBfv}, {"bgv", fhe::Scheme::kBgv}, {"ckks", fhe::Scheme::kCkks}};
  const auto found = schemes.find(name);
  if (found == schemes.end()) {
    throw ConfigError("scheme: '" + name + "' is not one of bfv, bgv, ckks");
  }
  return found->second;
}

}  // namespace

Options::Options(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos) {
      throw ConfigError("'" + argument + "' is not NAME=VALUE; use `cipherlane study`");
    }
    values_[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
}

const std::string& Options::text(const std::string& name) const {
  if (!has(name)) {
    throw ConfigError("the option " + name + "= is missing; use `cipherlane study`");
  }
  return values_.at(name);
}

std::uint64_t Options::number(const std::string& name) const {
  const std::string& digits = text(name);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw ConfigError(name + ": '" + digits + "' is not a whole number");
  }
  return value;
}

fhe::Settings Options::settings() const {
  const auto or_zero = [&](const std::string& name) { return has(name) ? number(name) : 0; };
  fhe::Settings settings;
  settings.scheme = parse_scheme(text("scheme"));
  settings.ring_dimension = number("ring_dimension");
  settings.depth = number("depth");
  settings.prime_bits = number("prime_bits");
  settings.first_prime_bits = or_zero("first_prime_bits");
  settings.plaintext_modulus = or_zero("plaintext_modulus");
  settings.slots = or_zero("slots");
  settings.hybrid = or_zero("hybrid") != 0;
  settings.digit_bits = or_zero("digit_bits");
  settings.bootstrapping = or_zero("bootstrapping") != 0;
  return settings;
}

Line& Line::set(const std::string& name, double number) {
  fields_[name] = json(number);
  return *this;
}

Line& Line::set(const std::string& name, const fhe::Values& numbers) {
  std::string list;
  for (const double number : numbers) {
    list += (list.empty() ? "" : ", ") + json(number);
  }
  fields_[name] = "[" + list + "]";
  return *this;
}

Line& Line::set(const std::string& name, std::string_view text) {
  fields_[name] = '"' + std::string(text) + '"';
  return *this;
}

Line& Line::set_lattice(std::uint32_t ring_dimension, std::uint32_t modulus_bits) {
  const fhe::Security security = fhe::security_of(ring_dimension, modulus_bits);
  return set("ring_dimension", ring_dimension)
      .set("modulus_bits", modulus_bits)
      .set("classical_bits", security.classical_bits)
      .set("quantum_bits", security.quantum_bits);
}

void Line::print() const {
  std::cout << "{";
  for (const auto& [name, value] : fields_) {
    std::cout << '"' << name << "\": " << value << ", ";
  }
  std::cout << "\"peak_rss_bytes\": " << json(peak_rss_bytes()) << "}\n" << std::flush;
}

int run_probe(int argc, char** argv, const std::function<void(const Options&)>& program) {
  return exit_status_of([&] { program(Options(argc, argv)); });
}

}  // namespace cipherlane::studies
