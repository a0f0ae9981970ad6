#include "cli/signals.h"

#include <errno.h>
#include <signal.h>

#include "base/i18n.h"

static atomic_bool cancel;
static atomic_int forward_target;

static void on_signal(int number, siginfo_t *info, void *unused G_GNUC_UNUSED)
{
    const int saved = errno;
    const pid_t target = atomic_load(&forward_target);
    atomic_store(&cancel, true);
    /* Ctrl-C has reached a child in our own group already, and many take a second one as "abort".
     */
    const bool has_it = number == SIGINT && info->si_pid == 0 && target > 0;
    if (target != 0 && !has_it)
        kill(target, number);
    errno = saved;
}

void signals_install(void)
{
    /* Without SA_RESTART, so that a prompt stops waiting. */
    const struct sigaction catch = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    sigaction(SIGINT, &catch, NULL);
    sigaction(SIGTERM, &catch, NULL);
    /* A reader that leaves must not kill an action halfway. */
    sigaction(SIGPIPE, &ignore, NULL);
    /* nohup may have asked us to outlive the terminal. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &catch, NULL);
}

atomic_bool *signals_cancel_flag(void)
{
    return &cancel;
}

bool signals_check(GError **error)
{
    return !atomic_load(&cancel) ||
           error_set(error, ERROR_INTERRUPTED, _("Interrupted. Nothing was changed."));
}

void signals_forward_to(pid_t target)
{
    atomic_store(&forward_target, target);
}
