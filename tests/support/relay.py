"""A TCP relay on loopback that stops a client at a chosen commit, so that a test can kill at that point."""

import socket
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12\x00\x00"
"""Bolt's COMMIT message, as one chunk and its end mark."""


class Relay:
    """Holds back the commit of the `nth` transaction that contains `text`.

    That transaction stays open on the server whatever becomes of its client, until `land` or `close`.
    """

    def __init__(self, login, text, nth=1):
        self._target = urlsplit(login.uri).port
        self._text, self._to_pass = text.encode(), nth - 1
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self._upstream = None
        self.login = replace(login, uri=f"bolt://127.0.0.1:{self._listener.getsockname()[1]}")
        threading.Thread(target=self._accept, daemon=True).start()

    def holding(self):
        return self._upstream is not None

    def land(self):
        """Let the commit reach the server."""
        self._upstream.sendall(COMMIT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in self._sockets:
            _hang_up(each)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._sockets.append(client)
                try:
                    upstream = socket.create_connection(("127.0.0.1", self._target))
                except OSError:
                    _hang_up(client)
                    continue
                self._sockets.append(upstream)
                for end in (client, upstream):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._requests, args=(client, upstream), daemon=True).start()
                threading.Thread(target=self._answers, args=(upstream, client), daemon=True).start()

    def _requests(self, client, upstream):
        sent = b""
        with suppress(OSError):
            while data := client.recv(1 << 16):
                sent += data
                # The driver sends COMMIT last, and then waits.
                if sent.endswith(COMMIT):
                    chosen, sent = self._text in sent, b""
                    self._to_pass -= chosen
                    if chosen and self._to_pass == -1:
                        upstream.sendall(data.removesuffix(COMMIT))
                        self._upstream = upstream
                        continue
                upstream.sendall(data)
        if upstream is not self._upstream:
            _hang_up(upstream)

    def _answers(self, upstream, client):
        with suppress(OSError):
            while data := upstream.recv(1 << 16):
                client.sendall(data)
        _hang_up(client)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
