// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Preloaded, it moves a process's wall clock by CLOCK_AHEAD_NS and leaves its other clocks alone.
// libfaketime would do more, but it makes Python 3.11's time.sleep fail.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

static struct timespec moved(struct timespec time, int direction) {
  const long long second = 1000000000;
  const char* ahead = getenv("CLOCK_AHEAD_NS");
  const long long ns = time.tv_sec * second + time.tv_nsec + (ahead ? direction * atoll(ahead) : 0);
  return (struct timespec){ns / second, ns % second};
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  static int (*real)(clockid_t, struct timespec*);
  if (!real) {
    real = dlsym(RTLD_NEXT, "clock_gettime");
  }
  const int result = real(clock, time);
  if (result == 0 && clock == CLOCK_REALTIME) {
    *time = moved(*time, 1);
  }
  return result;
}

// Python 3.10 gives its locks a deadline on the wall clock.
int sem_timedwait(sem_t* semaphore, const struct timespec* deadline) {
  const struct timespec unmoved = moved(*deadline, -1);
  return sem_clockwait(semaphore, CLOCK_REALTIME, &unmoved);
}
