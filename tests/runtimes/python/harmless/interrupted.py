"""An exception from a signal's handler reaches the program, even if the signal comes during a collection."""

import gc
import signal
import time


def time_out(*_):
    raise TimeoutError


heap = [[] for _ in range(1_000_000)]
signal.signal(signal.SIGALRM, time_out)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.002)
    gc.collect()
    time.sleep(1)
except TimeoutError:
    print("timed out")
