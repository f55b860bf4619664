"""The interpreter's settings read as the program left them, and its threads take turns no more often."""

import gc
import sys
import threading
import time

seen = set()
sys.setswitchinterval(0.25)
gc.set_threshold(900)
end = time.monotonic() + 0.8
while time.monotonic() < end:
    seen.add((sys.getswitchinterval(), gc.get_threshold()[0], gc.isenabled()))
print(seen)

sys.setswitchinterval(60)
count = 0
go = threading.Event()


def add():
    global count
    go.wait()
    for _ in range(400):
        before = count
        for _ in range(50_000):
            pass
        count = before + 1
        time.sleep(0)


workers = [threading.Thread(target=add) for _ in range(2)]
for worker in workers:
    worker.start()
time.sleep(0.3)
go.set()
for worker in workers:
    worker.join()
print(count)
