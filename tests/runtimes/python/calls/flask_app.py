from flask import Flask
from work import select_seven

app = Flask(__name__)


@app.get("/<path:path>")
def answer(path):
    return select_seven()
