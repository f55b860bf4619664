"""Pools of connections: who asks for one, how long that takes, and when it comes back."""

from __future__ import annotations

from typing import Any, Callable

from .hooks import Call, Hook, hook, methods
from .log import log
from .scope import Span, current
from .spans import begin_span, housekeeping, is_hidden, run_inside

# redis-py's way to say that there is no limit.
UNLIMITED = 2**31

# The event that took each connection that is out, by the connection's id. A reference would keep the collector from it.
held: dict[int, int | None] = {}


def _release(connection: object) -> None:
    event_id, scope = held.pop(id(connection), None), current.get()
    if event_id is not None:
        log.write("release", id=event_id, **({"byCollector": True} if scope.is_inside("finalizer") else {}))


def _take(name: str, read_size: Callable[[Any], int | None], identify: Callable[[Any], object] | None = None) -> Hook:
    """`identify` gives the object that the pool gets back, where that is not the one that it hands out."""

    def begin(call: Call) -> None:
        if is_hidden("pool"):
            return
        pool = call.args[0]
        size = read_size(pool)
        title = name.format(type(pool).__name__)
        span = begin_span("pool", pool=title, poolId=id(pool), size=size if size and size < UNLIMITED else None)
        run_inside(call, span)

        def end(result: object, failed: bool) -> None:
            span.end(failed)
            if not failed:
                connection = identify(result) if identify else result
                # psycopg2 hands out the same connection again for the same key.
                _release(connection)
                held[id(connection)] = span.id

        call.on_end = end

    return begin


def _give_back(call: Call) -> None:
    """Written before the pool has it, so that no other request is seen to hold it too."""
    _release(call.argument(1, "conn", "connection", "cnx", "record"))
    housekeeping(call)


def _install_sqlalchemy() -> None:
    take = _take(
        "SQLAlchemy {}",
        lambda pool: pool.size() + pool._max_overflow if pool._max_overflow >= 0 else None,
        lambda connection: connection._connection_record,
    )

    def connect(call: Call) -> None:
        # Its other pools make nobody wait.
        (take if hasattr(call.args[0], "_max_overflow") else housekeeping)(call)

    def finalize(call: Call) -> None:
        # A connection that is closed passes itself. One that was dropped no longer exists.
        run_inside(call, Span("housekeeping" if "fairy" in call.kwargs else "finalizer"))

    hook("sqlalchemy.pool.base", "Pool.connect", connect, is_needed=True)
    hook("sqlalchemy.pool.base", "_finalize_fairy", finalize)
    hook("sqlalchemy.pool.impl", "QueuePool._do_return_conn", _give_back, is_needed=True)


def _hook_pool(module: str, classes: str, take: str, give_back: str, begin: Hook) -> None:
    hook(module, methods(classes, take), begin, is_needed=True)
    hook(module, methods(classes, give_back), _give_back, is_needed=True)


def install() -> None:
    _install_sqlalchemy()

    classes = "SimpleConnectionPool ThreadedConnectionPool"
    _hook_pool("psycopg2.pool", classes, "getconn", "putconn", _take("psycopg2 {}", lambda pool: pool.maxconn))
    classes = "ConnectionPool AsyncConnectionPool"
    _hook_pool("psycopg_pool", classes, "getconn", "putconn", _take("psycopg {}", lambda pool: pool.max_size))
    hook("psycopg_pool", methods(classes, "_connect _reset_connection check"), housekeeping)

    hook("asyncpg.pool", "Pool._acquire", _take("asyncpg {}", lambda pool: pool._maxsize), is_needed=True)
    hook("asyncpg.pool", "PoolConnectionHolder.release", housekeeping)
    hook("asyncpg.pool", "PoolConnectionHolder._release", lambda call: _release(call.args[0]._proxy), is_needed=True)

    _hook_pool("aiomysql.pool", "Pool", "_acquire", "release", _take("aiomysql {}", lambda pool: pool.maxsize))
    take = _take("mysql-connector pool", lambda pool: pool.pool_size, lambda pooled: pooled._cnx)
    for module in ("mysql.connector.pooling", "mysql.connector.aio.pooling"):
        _hook_pool(module, "MySQLConnectionPool", "get_connection", "add_connection", take)
        hook(module, "PooledMySQLConnection.close", housekeeping)

    take = _take("redis {}", lambda pool: pool.max_connections)
    for module in ("redis.connection", "redis.asyncio.connection"):
        _hook_pool(module, "ConnectionPool BlockingConnectionPool", "get_connection", "release", take)
