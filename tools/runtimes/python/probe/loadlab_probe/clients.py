"""Whether the service may call a database or another service, which makes it worth recording its calls."""

from __future__ import annotations

import sys

from .objects import attributes

HOOKED = {
    *("psycopg", "psycopg2", "asyncpg", "pymysql", "MySQLdb", "aiomysql", "mysql.connector", "sqlite3", "redis"),
    *("urllib3", "httpx", "httpx2", "aiohttp"),
}
UNHOOKED = {
    *("pg8000", "aiopg", "psqlpy", "pgdb", "psycopg2cffi", "asyncmy", "mariadb", "apsw", "pysqlite3", "duckdb"),
    *("pyodbc", "pymssql", "mssql_python", "oracledb", "cx_Oracle", "ibm_db", "clickhouse_driver", "prisma"),
    *("pymongo", "cassandra", "neo4j", "couchbase", "pymemcache", "pylibmc", "aiomcache", "memcache"),
    *("aioredis", "coredis", "valkey", "glide"),
    *("grpc", "pycurl", "curl_cffi", "niquests", "geventhttpclient", "tornado.simple_httpclient", "treq"),
}
CLIENTS = HOOKED | UNHOOKED


def has_loaded_client() -> bool:
    """Most servers load urllib and http.client for their own use. `urlopen` leaves an opener behind."""
    has_opened = attributes(sys.modules.get("urllib.request")).get("_opener") is not None
    return has_opened or any(name in sys.modules for name in CLIENTS)


def is_calling(module: str, function: str) -> bool:
    """Whether a thread that is found in this function is making a request with http.client."""
    return module == "http.client" and function in ("request", "endheaders", "getresponse")
