"""The shop of ../../calls/shop.js, with FastAPI and SQLAlchemy."""

import os
import time
from itertools import count

import httpx
import uvicorn
from fastapi import FastAPI
from sqlalchemy import ForeignKey, create_engine, select, text
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, joinedload, mapped_column, relationship

FAULT = os.environ.get("FAULT", "none")

engine = create_engine(
    "postgresql+psycopg:" + os.environ["DATABASE_URL"].partition(":")[2],
    pool_size=1 if FAULT == "small-pool" else 10,
    max_overflow=0,
)
rates = httpx.Client(base_url=os.environ["RATES_URL"], trust_env=False)
app = FastAPI()
reports = count(1)
kept = []


class Base(DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "customer"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(primary_key=True)
    customer_id: Mapped[int] = mapped_column(ForeignKey("customer.id"))
    total: Mapped[int]
    note: Mapped[str]
    customer: Mapped[Customer] = relationship()


class Event(Base):
    __tablename__ = "event"
    id: Mapped[int] = mapped_column(primary_key=True)
    order_id: Mapped[int]
    kind: Mapped[str]


@app.get("/health")
def health():
    return "ok"


@app.get("/orders")
def list_orders():
    query = select(Order).order_by(Order.id).limit(30)
    if FAULT != "n-plus-one":
        query = query.options(joinedload(Order.customer))
    rows = []
    with Session(engine) as session:
        for order in session.scalars(query).all():
            row = {"id": order.id, "total": order.total, "customer": order.customer.name}  # FAULT:n-plus-one
            if FAULT == "larger-reply":
                row["note"] = order.note  # FAULT:larger-reply
            rows.append(row)
    return rows


@app.get("/events/{order_id}")
def list_events(order_id: int):
    with Session(engine) as session:
        events = session.scalars(select(Event).where(Event.order_id == order_id))  # FAULT:dropped-index
        return [{"id": event.id, "kind": event.kind} for event in events]


@app.get("/price/{order_id}")
def price(order_id: int):
    with Session(engine) as session:
        total = session.get(Order, order_id).total
    reply = rates.get("/rates/EUR", params={"ms": 150 if FAULT == "slow-call" else 2})  # FAULT:slow-call
    return {"price": total * reply.json()["rate"]}


def write_report(connection):
    connection.execute(text("SELECT pg_sleep(0.03)"))
    return {"done": True}


@app.get("/report")
def report():
    if FAULT == "memory-leak":
        kept.append(os.urandom(100_000))  # FAULT:memory-leak
    if FAULT == "connection-leak" and next(reports) % 4 == 0:
        kept.append(engine.connect())  # FAULT:connection-leak
        return write_report(kept[-1])
    with engine.connect() as connection:  # FAULT:small-pool
        if FAULT == "small-pool":
            time.sleep(0.06)
        return write_report(connection)


if FAULT == "dropped-index":
    with engine.begin() as migration:
        migration.execute(text("DROP INDEX IF EXISTS event_order_id"))
uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
