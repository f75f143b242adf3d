// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <thread>

#include "cipherlane/base/error.hpp"
#include "cipherlane/he/context.hpp"
#include "cipherlane/process/console.hpp"
#include "cipherlane/sim/cpu_stopwatch.hpp"
#include "cipherlane/sim/run.hpp"
#include "cipherlane/stations/factory.hpp"
#include "cipherlane/udp/recorder_loop.hpp"
#include "cipherlane/udp/udp_host.hpp"

namespace cipherlane::app {
namespace {

using stations::Host;
using stations::Settings;

struct Arguments {
  std::string file;
  std::string name;
  std::string bus;
  std::string bag;
  std::uint64_t serial = 0;
  bool measure = false;
  std::optional<std::string> key_pool;

  Settings settings() const { return stations::load_settings(file); }
};

void print(const std::string& text) {
  std::cout << text << (text.empty() || text.back() == '\n' ? "" : "\n") << std::flush;
  if (!std::cout) {
    throw std::runtime_error("cannot write to standard output");
  }
}

void describe(const Arguments& arguments) { print(stations::describe(arguments.settings())); }

void costs(const Arguments& arguments) {
  net::ClockStopwatch stopwatch;
  print(stations::measure_costs(arguments.settings(), stopwatch));
}

std::size_t threads_allowed() {
  const char* const given = std::getenv("CIPHERLANE_THREADS");
  if (given == nullptr) {
    return std::max(1U, std::thread::hardware_concurrency());
  }
  char* end = nullptr;
  const std::size_t threads = std::strtoul(given, &end, 10);
  if (*end != '\0' || threads < 1 || threads > 1024) {
    throw ConfigError("CIPHERLANE_THREADS is '" + std::string(given) +
                      "'; it must be a whole number from 1 to 1024");
  }
  return threads;
}

void keys(const Arguments& arguments) {
  Settings settings = arguments.settings();
  settings.threads = threads_allowed();
  stations::make_keys(settings, [](double share) { print(std::to_string(share)); });
}

void add_signals(const Arguments& arguments) { stations::add_signals_key(arguments.file); }

void inspect(const Arguments& arguments) { print(stations::inspect_key_file(arguments.file)); }

void revoke(const Arguments& arguments) {
  stations::revoke_certificate(arguments.file, arguments.serial);
}

// The commands that keep running make their Waiter first, so that even an early signal ends them
// in good order.

void recorder(const Arguments& arguments) {
  process::Waiter waiter;
  const Settings settings = arguments.settings();
  const records::RunInfo info = stations::make_run_info(settings, "udp", "");
  bus::Hub hub(arguments.bus);
  recording::BagWriter bag(arguments.bag);
  udp::run_recorder(settings, info, hub, bag, waiter);
}

/// A program that ends with its input must not look finished when a signal cut it short.
struct Stopped : std::exception {};

void throw_if_stopped(const process::Waiter& waiter) {
  if (waiter.stop_requested()) {
    throw Stopped();
  }
}

void run_station(const Arguments& arguments) {
  process::Waiter waiter;
  Settings settings = arguments.settings();
  settings.real_time = true;
  const stations::StationSettings& station = settings.station(arguments.name);
  udp::UdpHost host(settings, station, bus::Connection::dial(arguments.bus));
  if (station.role != stations::Role::kVehicle) {
    host.run(*stations::make_station(settings, station, host), waiter);
    return;
  }
  const auto guest = stations::make_vehicle(settings, station.name, host);
  udp::VehicleInput input(STDIN_FILENO, settings, station.name, *guest, host);
  host.run(*guest, waiter, &input);
  throw_if_stopped(waiter);
}

void simulate(const Arguments& arguments) {
  process::Waiter waiter;
  Settings settings = arguments.settings();
  settings.key_pool = arguments.key_pool;
  settings.threads = threads_allowed();
  he::make_zeros_ahead(settings.threads > 1 && !arguments.measure);
  sim::CpuStopwatch clock;
  records::RunInfo info = stations::make_run_info(settings, "sim", "");
  info.properties.push_back({"compute_time", arguments.measure
                                                 ? "measured on the thread's CPU clock"
                                                 : "from the cost table"});
  const auto make = [&](const stations::StationSettings& station, Host& host) {
    return stations::make_station(settings, station, host);
  };
  recording::BagWriter bag(arguments.bag);
  sim::run(settings, make, info, STDIN_FILENO, bag, waiter, arguments.measure ? &clock : nullptr);
  throw_if_stopped(waiter);
}

void dispatch(int argc, char** argv) {
  CLI::App app(
      "The stations of Cipherlane without ROS. `cipherlane run` starts them for you.\n"
      "RESOLVED is the scenario.yaml that it writes into a run's folder.");
  app.require_subcommand(1);
  Arguments given;
  const auto add = [&](const char* name, void (*run)(const Arguments&), const char* summary,
                       const char* file = "RESOLVED") {
    CLI::App* const command = app.add_subcommand(name, summary);
    command->add_option(file, given.file)->required();
    return command->callback([&given, run] { run(given); });
  };
  add("describe", describe, "Print the encryption parameters and packet counts.");
  add("costs", costs, "Time each kind of work, and print the table that sim takes.");
  add("keys", keys,
      "Make the authority and every station's key file. Print the share that is done.");
  add("add-signals", add_signals, "Add the key for signal phases to a folder.", "KEYS_DIR");
  add("inspect", inspect, "Say what a key file holds, without its secrets.", "KEYFILE");
  CLI::App* command = add("revoke", revoke, "Revoke a certificate.", "KEYS_DIR");
  command->add_option("SERIAL", given.serial)->required();

  command = add("recorder", recorder, "Serve the bus and record it. Start it first, stop it last.");
  command->add_option("--bus", given.bus, "The socket to make")->required();
  command->add_option("--bag", given.bag, "The folder to make")->required();

  command = add("station", run_station, "Run one station. A guest reads lines of X Y SPEED.");
  command->add_option("--name", given.name, "tmc, fleet, an RSU or a guest")->required();
  command->add_option("--bus", given.bus, "The recorder's socket")->required();

  command = add("sim", simulate, "Run every station in virtual time, on the traffic on stdin.");
  command->add_option("--bag", given.bag, "The folder to make")->required();
  command->add_flag("--measure", given.measure, "Time the work itself");
  command->add_option("--key-pool", given.key_pool, "A folder that keeps throwaway keys");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw ConfigError(std::string(error.what()) + "; see cipherlane_host --help");
  }
}

}  // namespace
}  // namespace cipherlane::app

int main(int argc, char** argv) {
  // A closed pipe or a limit on file size is to fail one write, not to kill a run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    cipherlane::app::dispatch(argc, argv);
    return 0;
  } catch (const cipherlane::app::Stopped&) {
    return 128 + SIGTERM;
  } catch (const cipherlane::ConfigError& error) {
    cipherlane::process::log_error(error.what());
    return 2;
  } catch (const std::exception& error) {
    cipherlane::process::log_error(error.what());
    return 1;
  }
}
