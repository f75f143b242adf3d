// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/process/waiter.hpp"
#include "cipherlane/recording/bag_writer.hpp"
#include "cipherlane/sim/simulation.hpp"

namespace cipherlane::sim {

/// Topics of the frames by which the input's writer takes turns with the simulation.
///
/// `kPlay` lets time run until the round in its payload (u64) is about to start, or with no payload
/// to the end. Time stops sooner after an event that gave a record to which the writer has
/// subscribed. The simulation answers with those records, and then with `kPaused` if it stopped
/// sooner, or else `kReached`. For that, `input` must be a socket.
inline constexpr std::string_view kPlay = "play";
inline constexpr std::string_view kPaused = "paused";
inline constexpr std::string_view kReached = "reached";

/// Simulates the traffic that arrives on the descriptor `input`, as it arrives, and closes the bag.
///
/// The input is bus frames of the traffic's records, with rounds from 0. Stations number
/// rounds by Unix time, so round 0 becomes the first that starts 2.5 s after `kEpoch` or later.
/// The run ends 1.2 s after the last round's deadline, or on a signal. Input of another kind throws
/// ConfigError, after all that came before it has been recorded. `clock` is the Simulation's.
void run(const stations::Settings& settings, const MakeStation& make, const records::RunInfo& info,
         int input, recording::BagWriter& bag, process::Waiter& waiter, Stopwatch* clock = nullptr);

}  // namespace cipherlane::sim
