// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

namespace cipherlane {

struct StockPlan {
  std::size_t threads = 0;
  std::size_t least = 0;  ///< The items to keep ready at first.
  std::size_t most = 0;   ///< Each time that none is ready, one more is kept, up to this many.
  int niceness = 0;       ///< Of the threads.
};

/// Makes items ahead, on other threads. The items are slow to make, and any one serves as well as
/// another, so nothing but the time that `take` needs depends on those threads.
template <typename Item>
class Stock {
 public:
  /// Several threads call `make` at once. One in which it throws makes no more.
  Stock(std::function<Item()> make, const StockPlan& plan)
      : make_(std::move(make)), plan_(plan), wanted_(plan.least) {
    // A thread that the system refuses is deferred, and so never runs.
    while (threads_.size() < plan.threads) {
      threads_.push_back(
          std::async(std::launch::async | std::launch::deferred, [this] { fill(); }));
    }
  }
  Stock(const Stock&) = delete;
  Stock& operator=(const Stock&) = delete;
  ~Stock() {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }

  /// No item is given twice. If none is ready, the caller makes one.
  Item take() {
    std::unique_lock lock(mutex_);
    changed_.notify_one();
    if (ready_.empty()) {
      wanted_ = std::min(wanted_ + 1, std::max(plan_.least, plan_.most));
      lock.unlock();
      return make_();
    }
    Item item = std::move(ready_.front());
    ready_.pop_front();
    return item;
  }

 private:
  void fill() {
    // On Linux, a priority belongs to one thread.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + plan_.niceness);
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return closing_ || ready_.size() < wanted_; });
      if (closing_) {
        return;
      }
      lock.unlock();
      Item item = make_();
      lock.lock();
      ready_.push_back(std::move(item));
    }
  }

  const std::function<Item()> make_;
  const StockPlan plan_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t wanted_;
  bool closing_ = false;
  std::deque<Item> ready_;
  std::vector<std::future<void>> threads_;  ///< Last, so that they end before the rest.
};

}  // namespace cipherlane
