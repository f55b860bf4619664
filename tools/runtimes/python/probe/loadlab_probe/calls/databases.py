"""Statements, as they go to each driver. An ORM needs no hook of its own."""

from __future__ import annotations

from typing import Any, Callable

from .hooks import Call, Hook, hook, methods
from .rows import add_fetch, end_after_fetching
from .scope import Span
from .spans import begin_span, housekeeping, is_hidden, run_inside

MOST_CHARACTERS = 8000
CURSOR_METHODS = "execute executemany"
ASYNCPG_METHODS = "execute executemany fetch fetchrow fetchval fetchmany"

Reader = Callable[[Call], str]


def _statement(call: Call) -> str:
    statement: Any = call.argument(1, "query", "operation", "statement", "command", "sql")
    if hasattr(statement, "as_string"):
        statement = statement.as_string(call.args[0])  # Composed with psycopg's `sql`.
    elif hasattr(statement, "interpolations"):
        statement = "?".join(statement.strings)  # A template string, whose values are parameters.
    if isinstance(statement, (bytes, bytearray)):
        return statement[: 4 * MOST_CHARACTERS].decode(errors="replace")
    return statement if isinstance(statement, str) else ""


def _procedure(call: Call) -> str:
    return f"CALL {call.argument(1, 'procname')}"


def _prepared(call: Call) -> str:
    return str(call.args[0]._query)


def _redis_command(position: int) -> Reader:
    def read(call: Call) -> str:
        # `execute_command("GET key")` works too.
        name = call.args[position]
        return "".join((name.decode(errors="replace") if isinstance(name, bytes) else str(name)).upper().split()[:1])

    return read


def _begin_query(call: Call, system: str, read: Reader) -> Span | None:
    if is_hidden("query"):
        return None
    span = begin_span("query", statement=read(call)[:MOST_CHARACTERS], system=system)
    run_inside(call, span)
    return span


def _query(system: str, read: Reader = _statement) -> Hook:
    def begin(call: Call) -> None:
        _begin_query(call, system, read)

    return begin


def _sqlite_query(call: Call) -> None:
    span = _begin_query(call, "sqlite", _statement)
    if span:
        end_after_fetching(call, span)


def _hook_cursors(module: str, classes: str, system: str) -> None:
    hook(module, methods(classes, CURSOR_METHODS), _query(system), is_needed=True)
    hook(module, methods(classes, "callproc"), _query(system, _procedure))


def _install_postgresql() -> None:
    statement, copy = _query("postgresql"), _query("postgresql", lambda _: "COPY")
    _hook_cursors("psycopg2.extensions", "cursor", "postgresql")
    hook("psycopg2.extensions", "cursor.copy_expert", statement)
    hook("psycopg2.extensions", methods("cursor", "copy_from copy_to"), copy)

    _hook_cursors("psycopg", "Cursor AsyncCursor ServerCursor AsyncServerCursor", "postgresql")
    # These two return before the statement runs, so they are counted and not timed.
    hook("psycopg", methods("Cursor AsyncCursor", "copy stream"), statement)

    hook("asyncpg.connection", methods("Connection", ASYNCPG_METHODS), statement, is_needed=True)
    hook("asyncpg.connection", "Connection.copy_from_query", statement)
    hook("asyncpg.connection", methods("Connection", "copy_from_table copy_to_table copy_records_to_table"), copy)
    prepared = _query("postgresql", _prepared)
    hook("asyncpg.prepared_stmt", methods("PreparedStatement", ASYNCPG_METHODS), prepared, is_needed=True)
    hook("asyncpg.cursor", methods("BaseCursor", "_bind _bind_exec"), prepared)


def _install_mysql() -> None:
    _hook_cursors("pymysql.cursors", "Cursor", "mysql")
    _hook_cursors("MySQLdb.cursors", "BaseCursor", "mysql")
    _hook_cursors("aiomysql.cursors", "Cursor", "mysql")
    _hook_cursors("mysql.connector.cursor", "MySQLCursor MySQLCursorPrepared", "mysql")
    _hook_cursors("mysql.connector.cursor_cext", "CMySQLCursor CMySQLCursorPrepared", "mysql")
    _hook_cursors("mysql.connector.aio.cursor", "MySQLCursor MySQLCursorPrepared", "mysql")
    hook("pymysql.connections", "Connection.connect", housekeeping)
    hook("MySQLdb.connections", "Connection.__init__", housekeeping)
    hook("mysql.connector.abstracts", "MySQLConnectionAbstract.connect", housekeeping)
    hook("mysql.connector.aio.abstracts", "MySQLConnectionAbstract.connect", housekeeping)


def _install_redis() -> None:
    for package in ("redis", "redis.asyncio"):
        client = f"{package}.client"
        # These run once the client has its connection.
        hook(client, "Redis._send_command_parse_response", _query("redis", _redis_command(2)), is_needed=True)
        hook(client, "Pipeline._execute_transaction", _query("redis", lambda _: "MULTI"))
        hook(client, "Pipeline._execute_pipeline", _query("redis", lambda _: "PIPELINE"))
        hook(f"{package}.cluster", "RedisCluster.execute_command", _query("redis", _redis_command(1)))
        hook(f"{package}.cluster", "ClusterPipeline.execute", _query("redis", lambda _: "PIPELINE"))


def install() -> None:
    _install_postgresql()
    _install_mysql()
    _install_redis()
    hook("sqlite3", methods("Connection Cursor", f"{CURSOR_METHODS} executescript"), _sqlite_query, is_needed=True)
    hook("sqlite3", methods("Cursor", "fetchone fetchmany fetchall"), add_fetch)
    upkeep = "connect close_if_health_check_failed close_if_unusable_or_obsolete"
    hook("django.db.backends.base.base", methods("BaseDatabaseWrapper", upkeep), housekeeping)
