"""Serves each case at its name, behind a middleware of its own that must not be blamed."""

import os
import sqlite3
import time

import async_cases
import sync_cases
import uvicorn
from fastapi import BackgroundTasks, Depends, FastAPI
from pydantic import BaseModel
from sqlmodel import Field, Relationship, Session, SQLModel, select

app = FastAPI()
engine = sync_cases.create_engine("psycopg")
kept = []

for name, case in {**vars(sync_cases), **vars(async_cases)}.items():
    if name.startswith("with_"):
        app.get(f"/{name}")(case)


class Customer(SQLModel, table=True):
    id: int = Field(primary_key=True)


class Orders(SQLModel, table=True):
    id: int = Field(primary_key=True)
    customer_id: int = Field(foreign_key="customer.id")
    customer: Customer = Relationship()


class OrderReply(BaseModel):
    customer: Customer


def open_session():
    with Session(engine) as session:
        yield session


SESSION = Depends(open_session)


@app.middleware("http")
async def pass_on(request, call_next):
    return await call_next(request)


@app.get("/lazy", response_model=list[OrderReply])
def list_lazily(session=SESSION):
    return session.exec(select(Orders).order_by(Orders.id).limit(3)).all()


@app.get("/lazy-async", response_model=list[OrderReply])
async def list_lazily_on_the_loop(session=SESSION):
    return session.exec(select(Orders).order_by(Orders.id).limit(3)).all()


@app.get("/slow-rows")
def fetch_slow_rows():
    connection = sqlite3.connect(":memory:")
    connection.create_function("nap", 1, time.sleep)
    return connection.execute("SELECT nap(column1) FROM (VALUES (0), (0), (0), (0.2))").fetchall()


@app.get("/background")
def work_after_reply(tasks: BackgroundTasks):
    tasks.add_task(lambda: (time.sleep(0.2), sqlite3.connect(":memory:").execute("SELECT 'later'")))


@app.get("/keep/{kind}")
def keep(kind: str):
    """About 4 MB."""
    kept.append(os.urandom(4_000_000) if kind == "bytes" else [str(n).zfill(350) for n in range(10_000)])


@app.get("/health")
def health():
    return "ok"


uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
