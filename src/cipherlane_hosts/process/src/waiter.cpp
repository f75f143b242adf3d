// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/process/waiter.hpp"

#include <sys/prctl.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "cipherlane/net/clock.hpp"

namespace cipherlane::process {
namespace {

/// By default the kernel may wake a sleeper 50 us late, which is the gap between paced packets.
constexpr unsigned long kTimerSlackNs = 1000;
/// A timeout does not follow the Unix clock when that is set, so the clock is read again this
/// often.
constexpr Duration kLongestSleep = std::chrono::milliseconds(500);

}  // namespace

Waiter::Waiter() {
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  signals_ = net::Descriptor(signalfd(-1, &stops, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!signals_.valid()) {
    throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
  }
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  prctl(PR_SET_TIMERSLACK, kTimerSlackNs);
}

void Waiter::wait(std::vector<pollfd>& descriptors, Time deadline) {
  const Time now = net::unix_now();
  const Duration span = std::clamp(deadline, now, now + kLongestSleep) - now;
  const timespec timeout{0, span.count()};

  descriptors.push_back({signals_.get(), POLLIN, 0});
  const int ready = ppoll(descriptors.data(), descriptors.size(), &timeout, nullptr);
  const bool signalled = descriptors.back().revents != 0;
  descriptors.pop_back();
  if (ready < 0 && errno != EINTR) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for input");
  }

  signalfd_siginfo signal{};
  while (signalled && read(signals_.get(), &signal, sizeof(signal)) > 0) {
    stop_requested_ = true;
  }
}

}  // namespace cipherlane::process
