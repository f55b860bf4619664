"""As sync_cases.py, on the event loop."""

import asyncio

import aiohttp
import aiomysql
import aiosqlite
import asyncpg
import httpx
import mysql.connector.aio
import psycopg_pool
import redis.asyncio
import requests
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sync_cases import MYSQL, POSTGRES, RATE, RATES, REDIS, url_for


async def with_asyncpg():
    async with asyncpg.create_pool(POSTGRES, min_size=1, max_size=2) as pool:
        await pool.execute("SELECT $1::text", "hunter2")  # => pool asyncpg Pool of 2; postgresql SELECT $1::text
        closed = await pool.acquire()  # => pool asyncpg Pool of 2
        await closed.close()
        async with pool.acquire() as connection, connection.transaction():  # => pool asyncpg Pool of 2
            await connection.cursor("SELECT 1")  # => postgresql SELECT 1
            statement = await connection.prepare("SELECT 7")
            return await statement.fetchval()  # => postgresql SELECT 7


async def with_async_psycopg():
    pool = psycopg_pool.AsyncConnectionPool(POSTGRES, min_size=1, open=False)
    async with pool, pool.connection() as connection:  # => pool psycopg AsyncConnectionPool of 1
        cursor = await connection.execute("SELECT 7")  # => postgresql SELECT 7
        return (await cursor.fetchone())[0]


async def select_in_session(url):
    engine, query = create_async_engine(url, pool_size=2, max_overflow=0, pool_pre_ping=True), text("SELECT 7")
    async with AsyncSession(engine) as session:
        number = await session.scalar(query)  # => pool SQLAlchemy AsyncAdaptedQueuePool of 2; postgresql SELECT 7
    await engine.dispose()
    return number


async def with_sqlalchemy_on_asyncpg():
    return await select_in_session(url_for("asyncpg"))  # => as select_in_session


async def with_sqlalchemy_on_async_psycopg():
    return await select_in_session(url_for("psycopg"))  # => as select_in_session


async def with_sqlalchemy_on_aiosqlite():
    engine = create_async_engine("sqlite+aiosqlite://")
    async with engine.connect() as connection:
        number = await connection.scalar(text("SELECT 7"))  # => sqlite SELECT 7
    await engine.dispose()
    return number


async def with_aiosqlite():
    async with aiosqlite.connect(":memory:") as database, database.execute("SELECT 7") as cursor:  # => sqlite SELECT 7
        return (await cursor.fetchone())[0]


async def with_aiomysql():
    pool = await aiomysql.create_pool(maxsize=3, host="127.0.0.1", port=MYSQL["port"], user="root", autocommit=True)
    async with pool.acquire() as connection, connection.cursor() as cursor:  # => pool aiomysql Pool of 3
        await cursor.execute("SELECT %s", (7,))  # => mysql SELECT %s
        return (await cursor.fetchone())[0]


async def with_async_mysql_connector():
    async with await mysql.connector.aio.connect(**MYSQL) as connection, await connection.cursor() as cursor:
        await cursor.execute("SELECT 7")  # => mysql SELECT 7
        return (await cursor.fetchall())[0][0]


async def with_async_redis():
    async with redis.asyncio.from_url(REDIS, max_connections=4) as client:
        await client.set("hunter3", 6)  # => pool redis ConnectionPool of 4; redis SET
        pipeline = client.pipeline(transaction=False).incr("hunter3")
        return (await pipeline.execute())[0]  # => pool redis ConnectionPool of 4; redis PIPELINE


async def with_tasks():
    async with httpx.AsyncClient() as client, aiohttp.ClientSession(RATES) as session:
        await asyncio.gather(client.get(RATE), client.get(RATE))  # => GET /rates/EUR; GET /rates/EUR
        async with session.post("/rates/USD", params={"key": "hunter2"}) as reply:  # => POST /rates/USD
            await reply.read()
    await asyncio.to_thread(requests.put, RATE)  # => PUT /rates/EUR
    await run_in_threadpool(requests.patch, RATE)  # => PATCH /rates/EUR
    await asyncio.get_running_loop().run_in_executor(None, requests.delete, RATE)  # => DELETE /rates/EUR
    return 7
