"""A real SMTP server and a real receiver of webhooks, on free loopback ports."""

import asyncio
import json
import ssl
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme
from aiosmtpd.smtp import SMTP, AuthResult


def certificates(folder, name="127.0.0.1"):
    """A server's TLS context for this name, and the file of the authority that signed it."""
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return context, folder / "ca.pem"


@dataclass
class Mail:
    recipients: list
    raw: bytes
    encrypted: bool

    @property
    def message(self):
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def subject(self):
        return str(self.message["Subject"])

    @property
    def text(self):
        return self.message.get_body(["plain"]).get_content()

    @property
    def html(self):
        return self.message.get_body(["html"]).get_content()

    @property
    def attached(self):
        return [part.get_content() for part in self.message.iter_attachments()]


class Inbox:
    """What a server has taken. `refusals` has the reply for some addresses.

    `on_data` is called with each whole mail, before it is taken. It may return a refusal, or "hang up" to
    take the mail and give no answer.
    """

    def __init__(self, login):
        self.mails = []
        self.refusals = {}
        self.on_data = lambda mail: None
        self.login = login
        self.logins = []

    def to(self, address):
        return [mail for mail in self.mails if mail.recipients == [address]]

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        if (given.login.decode(), given.password.decode()) == self.login:
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 {given.password.decode()} is wrong")

    async def auth_XOAUTH2(self, server, arguments):
        user, token = self.login
        given = await server.challenge_auth("")
        self.logins.append("XOAUTH2")
        return AuthResult(success=given == f"user={user}\1auth=Bearer {token}\1\1".encode(), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        encrypted = server.transport.get_extra_info("ssl_object") is not None
        mail = Mail(envelope.rcpt_tos, envelope.original_content, encrypted)
        reply = self.on_data(mail)
        if reply in (None, "hang up"):
            self.mails.append(mail)
        if reply == "hang up":
            server.transport.abort()
        return reply or "250 OK"


@contextmanager
def mail_server(*, starttls=None, smtps=None, login=None, without=()):
    """An `Inbox` with the server's `url`. The first two take a TLS context, and `without` names logins."""
    inbox = Inbox(login)
    loop = asyncio.new_event_loop()

    def session():
        return SMTP(
            inbox,
            hostname="localhost",
            loop=loop,
            tls_context=starttls,
            authenticator=inbox.authenticate,
            auth_required=bool(login and starttls),
            auth_require_tls=bool(starttls),
            auth_exclude_mechanism=without,
        )

    async def stop():
        server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    server = loop.run_until_complete(loop.create_server(session, "127.0.0.1", 0, ssl=smtps))
    inbox.url = f"{'smtps' if smtps else 'smtp'}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield inbox
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answers.pop(0) if self.server.answers else 200
        self.server.requests.append((self.path, self.headers))
        if status in (200, "hang up"):
            self.server.posts.append(json.loads(body))
        if status != "hang up":
            self.send_response(status, f"Said of {self.path}")
            self.send_header("Location", f"{self.server.url}/moved")
            self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def webhook_receiver(tls=None):
    """A server with its `url`, the `posts` that it took, and all `requests`. It gives any `answers` first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hook) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.posts, server.requests, server.answers = [], [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
