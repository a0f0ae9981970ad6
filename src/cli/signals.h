/* SIGINT, SIGTERM and SIGHUP ask for a cancel: the work in hand decides when it is safe to stop. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "base/error.h"

void signals_install(void);
atomic_bool *signals_cancel_flag(void);

/* ERROR_INTERRUPTED when the flag is set. */
bool signals_check(GError **error) MUST_CHECK;

/* Passes later signals on as kill() would: negative for a process group, 0 to stop doing so. */
void signals_forward_to(pid_t target);
