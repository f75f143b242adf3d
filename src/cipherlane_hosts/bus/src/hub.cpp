// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/bus/hub.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "unix_socket.hpp"

namespace cipherlane::bus {
namespace {

constexpr std::size_t kMaxSubscriptions = 1024;
constexpr std::size_t kMaxTopicBytes = 1024;

}  // namespace

Hub::Hub(std::filesystem::path socket) : path_(std::move(socket)), listener_(open_unix_socket()) {
  const auto refusal = [&](int error) {
    const bool taken = error == EEXIST || error == EADDRINUSE;
    return ConfigError("cannot make the bus at " + path_.string() + ": " +
                       (taken ? "the path is taken" : std::strerror(error)));
  };
  // Others wait for the path and then connect, so it gets its name only when they can.
  const UnixAddress temporary(path_, true);
  if (bind(listener_.get(), temporary.data(), temporary.size()) != 0) {
    throw refusal(errno);
  }
  const bool ready = chmod(temporary.path(), S_IRUSR | S_IWUSR) == 0 &&
                     listen(listener_.get(), SOMAXCONN) == 0 &&
                     link(temporary.path(), path_.c_str()) == 0;
  const int error = errno;
  unlink(temporary.path());
  if (!ready) {
    throw refusal(error);
  }
}

Hub::~Hub() { unlink(path_.c_str()); }

std::vector<pollfd> Hub::interests() const {
  std::vector<pollfd> all = {{listener_.get(), POLLIN, 0}};
  for (const Client& client : clients_) {
    all.push_back(client.connection.interest());
  }
  return all;
}

void Hub::serve(const FrameHandler& handle) {
  accept_clients();
  for (Client& client : clients_) {
    receive_from(client, handle);
  }
  clients_.erase(std::remove_if(clients_.begin(), clients_.end(),
                                [](const Client& client) { return client.connection.ended(); }),
                 clients_.end());
  for (Client& client : clients_) {
    client.connection.flush();
  }
}

void Hub::publish(const Frame& frame) {
  for (Client& client : clients_) {
    if (client.topics.count(frame.topic) != 0 && !client.connection.send(frame)) {
      drops_.count(BusDrop::kFull);
    }
  }
}

void Hub::begin_closing() {
  accept_clients();
  listener_ = net::Descriptor();
  for (Client& client : clients_) {
    client.connection.stop_sending();
  }
}

void Hub::accept_clients() {
  while (listener_.valid()) {
    const int fd = accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
      clients_.push_back({Connection(net::Descriptor(fd)), {}});
    } else if (errno == EAGAIN) {
      return;
    } else if (errno != ECONNABORTED && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot accept a role on the bus");
    }
  }
}

void Hub::receive_from(Client& client, const FrameHandler& handle) {
  client.connection.receive([&](const Frame& frame) {
    if (frame.topic != kSubscribe) {
      publish(frame);
      handle(frame);
    } else if (client.topics.size() < kMaxSubscriptions && frame.payload.size() <= kMaxTopicBytes) {
      client.topics.emplace(frame.payload.to_text());
    } else {
      drops_.count(BusDrop::kFull);
    }
  });
  if (client.connection.malformed()) {
    drops_.count(BusDrop::kMalformed);
  }
}

}  // namespace cipherlane::bus
