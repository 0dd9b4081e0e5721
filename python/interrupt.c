#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MAX_NESTING = 64 };

static loom_ctx *_Atomic watched[MAX_NESTING];
static atomic_int n_watched, n_handlers_running;
static struct sigaction displaced;
static bool is_installed;

/* Any thread may run this. */
static void cancel_all(int number, siginfo_t *info, void *state)
{
    n_handlers_running++;
    for (int i = 0; i < n_watched; i++)
        loom_ctx_cancel(watched[i]);
    n_handlers_running--;
    if (displaced.sa_flags & SA_SIGINFO)
        displaced.sa_sigaction(number, info, state);
    else
        displaced.sa_handler(number);
}

static void install(void)
{
    struct sigaction found;
    is_installed = sigaction(SIGINT, NULL, &found) == 0 && found.sa_handler != SIG_IGN &&
                   found.sa_handler != SIG_DFL && found.sa_sigaction != cancel_all;
    if (!is_installed)
        return;
    displaced = found;
    found.sa_sigaction = cancel_all;
    found.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &found, NULL);
}

static void uninstall(void)
{
    struct sigaction found;
    /* A handler that a callback has set in the meantime stays. */
    if (is_installed && sigaction(SIGINT, &displaced, &found) == 0 &&
        found.sa_sigaction != cancel_all)
        sigaction(SIGINT, &found, NULL);
}

void interrupt_watch(loom_ctx *ctx)
{
    if (n_watched == MAX_NESTING)
        return;
    watched[n_watched] = ctx;
    if (n_watched++ == 0)
        install();
}

void interrupt_unwatch(loom_ctx *ctx)
{
    if (n_watched == 0 || watched[n_watched - 1] != ctx)
        return;
    if (--n_watched == 0)
        uninstall();
    while (n_handlers_running > 0)
        continue; /* one on another thread may still hold ctx */
    loom_ctx_resume(ctx);
}
