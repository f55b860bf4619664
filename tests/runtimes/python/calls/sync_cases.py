"""Each function answers one request, with 7. A comment that begins with "=>" lists the calls that its line makes."""

import contextlib
import gc
import http.client
import os
import sqlite3
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import mysql.connector.pooling
import MySQLdb
import psycopg
import psycopg2.extras
import psycopg2.pool
import psycopg2.sql
import psycopg_pool
import pymysql
import redis
import requests
import sqlalchemy
import urllib3

POSTGRES, REDIS, RATES = os.environ["DATABASE_URL"], os.environ["REDIS_URL"], os.environ["RATES_URL"]
MYSQL = {"host": "127.0.0.1", "port": urlsplit(os.environ["MYSQL_URL"]).port, "user": "root", "database": "mysql"}
RATE = f"{RATES}/rates/EUR?key=hunter2"


def url_for(driver):
    return f"postgresql+{driver}:{POSTGRES.partition(':')[2]}"


def create_engine(driver, **options):
    return sqlalchemy.create_engine(url_for(driver), pool_size=1, max_overflow=2, **options)


def with_psycopg2():
    pool = psycopg2.pool.ThreadedConnectionPool(0, 4, POSTGRES)
    connection = pool.getconn()  # => pool psycopg2 ThreadedConnectionPool of 4
    cursor = connection.cursor()
    assert type(cursor) is psycopg2.extensions.cursor
    cursor.executemany("SELECT %s", [("hunter2",), ("b",)])  # => postgresql SELECT %s
    cursor.execute(psycopg2.sql.SQL("SELECT {}").format(psycopg2.sql.Literal(1)))  # => postgresql SELECT 1
    cursor = connection.cursor(cursor_factory=psycopg2.extras.RealDictCursor)
    cursor.execute(query="SELECT 7 AS n")  # => postgresql SELECT 7 AS n
    row = cursor.fetchone()
    with contextlib.suppress(psycopg2.errors.UndefinedColumn):
        cursor.execute("SELECT nothing")  # => postgresql SELECT nothing (failed)
    pool.putconn(connection)
    return row["n"]


def with_psycopg():
    check = psycopg_pool.ConnectionPool.check_connection
    pool = psycopg_pool.ConnectionPool(POSTGRES, min_size=1, max_size=3, check=check, open=False)
    with pool, pool.connection() as connection:  # => pool psycopg ConnectionPool of 3
        connection.cursor().executemany("SELECT %s", [("hunter2",), ("b",)])  # => postgresql SELECT %s
        list(connection.cursor().stream("SELECT 2"))  # => postgresql SELECT 2
        with connection.cursor("named") as cursor:
            cursor.execute("SELECT 3")  # => postgresql SELECT 3
        return connection.execute(b"SELECT 7").fetchone()[0]  # => postgresql SELECT 7


def with_sqlalchemy():
    engine = create_engine("psycopg2", pool_pre_ping=True)
    engine.connect().close()  # => pool SQLAlchemy QueuePool of 3
    with engine.connect() as connection:  # => pool SQLAlchemy QueuePool of 3
        return connection.scalar(sqlalchemy.text("SELECT :n"), {"n": 7})  # => postgresql SELECT %(n)s


def with_a_connection_that_is_dropped():
    engine = create_engine("psycopg")
    connection = engine.connect()  # => pool SQLAlchemy QueuePool of 3 (collected)
    number = connection.exec_driver_sql("SELECT 7").scalar()  # => postgresql SELECT 7
    del connection
    while engine.pool.checkedout():
        gc.collect()
    return number


def with_a_pool_that_gives_up():
    pool = sqlalchemy.QueuePool(lambda: psycopg.connect(POSTGRES), pool_size=1, max_overflow=0, timeout=0.01)
    with_a_pool_that_gives_up.kept = pool.connect()  # => pool SQLAlchemy QueuePool of 1 (kept)
    try:
        pool.connect()  # => pool SQLAlchemy QueuePool of 1 (failed)
    except sqlalchemy.exc.TimeoutError:
        return 7


def select_with(connection):
    with connection, connection.cursor() as cursor:
        cursor.executemany("DO %s", [("hunter2",), ("b",)])  # => mysql DO %s
        cursor.execute("SELECT %s", (7,))  # => mysql SELECT %s
        return cursor.fetchall()[0][0]


def with_pymysql():
    return select_with(pymysql.connect(**MYSQL, init_command="DO 0"))  # => as select_with


def with_mysqlclient():
    return select_with(MySQLdb.connect(**MYSQL))  # => as select_with


def with_mysql_connector_in_python():
    return select_with(mysql.connector.connect(**MYSQL, use_pure=True))  # => as select_with


def with_mysql_connector():
    pool = mysql.connector.pooling.MySQLConnectionPool(pool_size=2, **MYSQL)
    connection = pool.get_connection()  # => pool mysql-connector pool of 2
    return select_with(connection)  # => as select_with


def with_sqlite():
    connection = sqlite3.connect(":memory:")
    assert type(connection) is sqlite3.Connection and type(connection.cursor()) is sqlite3.Cursor
    connection.executescript("CREATE TABLE t (n)")  # => sqlite CREATE TABLE t (n)
    connection.executemany("INSERT INTO t VALUES (?)", [(3,), (4,)])  # => sqlite INSERT INTO t VALUES (?)
    with contextlib.suppress(sqlite3.OperationalError):
        connection.execute("SELECT nothing")  # => sqlite SELECT nothing (failed)
    return sum(n for (n,) in connection.cursor().execute("SELECT n FROM t"))  # => sqlite SELECT n FROM t


def with_redis():
    client = redis.Redis(connection_pool=redis.BlockingConnectionPool.from_url(REDIS, max_connections=5))
    client.set("hunter2", 6)  # => pool redis BlockingConnectionPool of 5; redis SET
    pipeline = client.pipeline().incr("hunter2").get("hunter2")
    return pipeline.execute()[0]  # => pool redis BlockingConnectionPool of 5; redis MULTI


def with_http_clients():
    replies = [
        requests.get(RATE.replace("//", "//ann:hunter2@")).content,  # => GET /rates/EUR
        urllib3.request("post", RATE).data,  # => POST /rates/EUR
        httpx.put(RATE).content,  # => PUT /rates/EUR
        urllib.request.urlopen(RATE).read(),  # => GET /rates/EUR
    ]
    connection = http.client.HTTPConnection(urlsplit(RATES).netloc)
    connection.request("DELETE", "/rates/USD?key=hunter2")  # => DELETE /rates/USD
    replies.append(connection.getresponse().read())
    with contextlib.suppress(OSError):
        urllib.request.urlopen(f"{RATES}/rates/GBP?ms=5000", timeout=0.05)  # => GET /rates/GBP (failed)
    return 2 + replies.count(b'{"rate":1.1}')


def with_threads():
    with ThreadPoolExecutor(1) as executor:
        executor.submit(requests.get, RATE).result()  # => GET /rates/EUR
        executor.submit(requests.post, RATE).result()  # => POST /rates/EUR
    thread = threading.Thread(target=requests.put, args=[RATE])
    thread.start()  # => PUT /rates/EUR
    thread.join()
    return 7
