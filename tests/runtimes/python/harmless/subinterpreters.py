"""A pool of interpreters works, and closes."""

import time
from concurrent.futures import InterpreterPoolExecutor

if __name__ == "__main__":
    with InterpreterPoolExecutor(2) as pool:
        print(*pool.map(eval, ["sum(len(str(n)) for n in range(10**6))"] * 4), flush=True)
        time.sleep(0.4)
    print("pool closed")
