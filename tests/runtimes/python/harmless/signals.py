"""Takes SIGHUP synchronously, as the signal module's manual describes: before a fork, and on both sides of it."""

import os
import signal
import time


def reload():
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGHUP)
    time.sleep(0.1)
    signal.sigwait({signal.SIGHUP})
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGHUP})
    print("reloaded", len(signal.pthread_sigmask(signal.SIG_BLOCK, ())), flush=True)


reload()
if os.fork():
    os.wait()
reload()
