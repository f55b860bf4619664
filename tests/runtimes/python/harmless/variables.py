"""A variable that is deleted or replaced is freed at once, and the dictionary of locals() is the function's own."""

import time
import weakref
from concurrent.futures import ThreadPoolExecutor

ENVIRON = {"REQUEST_METHOD": "GET", "PATH_INFO": "/"}


class Connection:
    pass


def deletes(request):
    connection = Connection()
    reference = weakref.ref(connection)
    time.sleep(0.3)
    del connection
    return reference()


def replaces(environ, start_response):
    reference = None
    for _ in range(2):
        connection = Connection()
        if reference:
            return reference()
        reference = weakref.ref(connection)
        time.sleep(0.3)


def renders(scope):
    context = locals()
    context["scope"] = None
    time.sleep(0.3)
    return context["scope"]


def evaluates():
    context = {"connection": Connection(), "time": time}
    reference = weakref.ref(context["connection"])
    exec("time.sleep(0.3)", context)
    del context
    return reference()


def keeps(environ):
    time.sleep(0.3)
    return Connection()


print(deletes(None), replaces(ENVIRON, None), renders({}), evaluates())
with ThreadPoolExecutor(1) as pool:
    result = weakref.ref(pool.submit(keeps, ENVIRON).result())
    time.sleep(0.2)
    print(result())
