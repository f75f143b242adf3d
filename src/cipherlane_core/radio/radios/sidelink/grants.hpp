// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "grid.hpp"
#include "random.hpp"

namespace cipherlane::radio::sidelink {

struct Schedule {
  int subchannels = 0;
  Subframe window = 0;  ///< How far ahead a resource is chosen.
  Subframe period = 0;  ///< After which a reservation comes again.
  double keep_probability = 0;
};

/// What waits in a queue.
struct Backlog {
  std::size_t bytes = 0;
  std::size_t packets = 0;
  Subframe since = 0;  ///< When the oldest packet came.
};

/// The resources that a node has chosen for one queue: semi-persistent scheduling.
///
/// A packet that is alone and fits one block gets a reservation, which comes again each period.
/// Whatever the reservation cannot carry in time gets resources that serve once.
class Grants {
 public:
  /// Finds a resource of this width, from the next subframe to `latest`.
  using Select = std::function<Resource(int width, Subframe latest)>;

  struct Use {
    Resource resource;
    Subframe again_after = 0;
  };

  explicit Grants(const Schedule& schedule) : schedule_(schedule) {}

  const Schedule& schedule() const { return schedule_; }
  /// If it shrinks and leaves the reservation outside, that is given up.
  void set_window(Subframe window, Subframe now);
  std::vector<Subframe> subframes() const;

  /// Chooses resources until they hold the backlog, or until it may hold no more of them.
  void cover(const Backlog& backlog, Subframe now, const Select& select, Random& random);
  /// Takes a resource that was not its choice.
  void assign(const Resource& resource) { singles_.push_back({resource, resource.subframe}); }

  /// Spends the grant of this subframe, if there is one. Gives as much of it as the bytes need.
  std::optional<Use> use(Subframe now, std::size_t bytes, Random& random);

 private:
  struct Reservation {
    Resource next;
    int blocks_left = 0;
    int unused = 0;  ///< How often in a row there was nothing to send.
  };
  struct Single {
    Resource resource;
    Subframe latest = 0;  ///< The end of the window from which it was chosen.
  };

  std::size_t covered_bytes(const Backlog& backlog) const;
  Use use_reservation(bool sends, Random& random);

  Schedule schedule_;
  std::optional<Reservation> reservation_;
  std::vector<Single> singles_;
};

}  // namespace cipherlane::radio::sidelink
