"""Gives Locust's clients the authorities of SSL_CERT_FILE, and a client certificate.

It imports nothing of loadlab's, so that a master can send it to its workers.
"""

from __future__ import annotations

import os
import ssl
import sys
import tempfile
from pathlib import Path
from typing import Any
from weakref import WeakSet

from geventhttpclient.connectionpool import SSLConnectionPool
from locust import events
from locust.argument_parser import LocustArgumentParser
from locust.env import Environment


def trust_authorities(file: str) -> None:
    """As the other engines do. Both of Locust's clients know only the authorities of certifi."""
    SSLConnectionPool.default_options["ca_certs"] = file
    for module in ("locust.clients", "requests.adapters"):
        if context := getattr(sys.modules[module], "_preloaded_ssl_context", None):
            context.load_verify_locations(file)


def show_certificate(options: Any) -> None:
    """Each client makes contexts of its own, so they get it as they connect. A worker has the option only by then."""
    wrap_socket = ssl.SSLContext.wrap_socket
    loaded: WeakSet[ssl.SSLContext] = WeakSet()

    def wrap_with_certificate(context: ssl.SSLContext, *more: Any, **named: Any) -> ssl.SSLSocket:
        if options.loadlab_cert and context not in loaded and not named.get("server_side"):
            # Python reads a key only from a file.
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, "client.pem")).write_text(options.loadlab_cert, encoding="ascii")
                context.load_cert_chain(file)
            loaded.add(context)
        return wrap_socket(context, *more, **named)

    setattr(ssl.SSLContext, "wrap_socket", wrap_with_certificate)  # noqa: B010


def add_options(parser: LocustArgumentParser) -> None:
    parser.add_argument(
        "--loadlab-cert",
        # Its text, which the master passes on to the workers.
        type=lambda path: Path(path).read_text(encoding="ascii"),
        include_in_web_ui=False,
        help="A PEM file with a client certificate and its key",
    )


def set_up_tls(environment: Environment, **_: object) -> None:
    if os.path.isfile(authorities := os.environ.get("SSL_CERT_FILE", "")):
        trust_authorities(authorities)
    show_certificate(environment.parsed_options)


events.init_command_line_parser.add_listener(add_options)
events.init.add_listener(set_up_tls)
