"""In a program with one thread, finalizers run on that thread."""

import gc
import threading
import time

threads = set()


class Cycle:
    def __init__(self):
        self.me = self

    def __del__(self):
        threads.add(threading.get_ident())


def descend(depth):
    return descend(depth - 1) if depth else time.sleep(0.1)


gc.set_threshold(50)
for _ in range(10):
    Cycle()
    descend(200)
gc.collect()
print(threads == {threading.get_ident()})
