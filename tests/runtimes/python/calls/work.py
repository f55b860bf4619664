"""What each small application here does for a request."""

import sqlite3
from contextlib import closing


def select_seven():
    with closing(sqlite3.connect(":memory:")) as connection:
        return str(connection.execute("SELECT 7").fetchone()[0])
