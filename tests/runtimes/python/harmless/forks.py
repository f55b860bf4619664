"""Python warns of a fork only if the program has threads of its own."""

import os
import subprocess
import sys
import threading
import time
import warnings


def fork():
    with warnings.catch_warnings(record=True) as caught:
        if not os.fork():
            os._exit(0)
    os.wait()
    return len(caught)


def be_alone():
    assert not os.path.exists("/proc/self/task") or len(os.listdir("/proc/self/task")) == 1


time.sleep(0.2)
warnings.simplefilter("always")
print(fork(), fork(), subprocess.call(["true"], preexec_fn=be_alone))
threading.Thread(target=time.sleep, args=[9], daemon=True).start()
print(fork() == (sys.version_info >= (3, 12)))
