// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

namespace cipherlane::records {

struct Topic {
  std::string name;
  std::string type;
  bool latched = false;  ///< a late subscriber still gets the message
  bool truth = false;    ///< recorded only with `record.truth`
};

/// The text of one .msg file.
struct Definition {
  std::string_view type;  ///< as a .msg file writes it, such as "cipherlane_msgs/RunInfo"
  std::string_view text;
};

/// The topic of the Fragments that reach an RSU over the air.
inline std::string uplink_topic(std::string_view slug) {
  return "/cipherlane/rsu/" + std::string(slug) + "/uplink";
}

/// The topic of the Fragments that an RSU sends over the air.
inline std::string downlink_topic(std::string_view slug) {
  return "/cipherlane/rsu/" + std::string(slug) + "/downlink";
}

}  // namespace cipherlane::records
