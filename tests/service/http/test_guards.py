"""Tokens, hosts and limits."""

import re

import psutil
import pytest
from fastapi import HTTPException

from pathloom.errors import InputError
from pathloom.service.http import access
from pathloom.service.http.access import Access
from support.cli import run
from support.service import ok, refused


def test_every_route_but_health_needs_a_token_and_every_change_the_write_token(service):
    paths = ok(service.anyone.get("/openapi.json"))["paths"]
    routes = [
        (method, re.sub("{.*?}", "x", path)) for path in paths if path != "/health" for method in paths[path]
    ]
    assert len(routes) > 20
    for method, path in routes:
        for sent in ({}, {"Authorization": f"Bearer {service.tokens['write'][:-1]}"}):
            refused(service.anyone.request(method, path, headers=sent), 401)
        if method != "get" and not path.startswith(("/api/figure", "/api/table")):  # these only read
            refused(service.reader.request(method, path), 403)


def test_no_token_reaches_the_log_or_the_metrics(service):
    token = service.tokens["write"]
    refused(service.anyone.get("/api/datasets", params={"token": token}), 401)
    refused(service.writer.get(f"/api/jobs/{token}"), 404)
    refused(service.anyone.get("/api/datasets", headers={"Authorization": "Bearer ää".encode()}), 401)
    metrics = service.reader.get("/metrics").text
    assert re.search(r'pathloom_request_seconds_count\{route="/api/jobs/\{job_id\}",status="404"', metrics)
    assert not [own for own in service.tokens.values() if own in metrics + service.log.read_text()]


def test_it_listens_on_one_loopback_port(service):
    sockets = psutil.Process(service.process.pid).net_connections()
    assert [f"http://{s.laddr.ip}:{s.laddr.port}" for s in sockets if s.status == "LISTEN"] == [service.url]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("logs.example.org", 200), ("other.example", 400)],
)
def test_only_known_host_names_are_answered(service, host, status):
    assert service.reader.get("/api/access", headers={"Host": host}).status_code == status


def test_other_sites_get_no_leave_to_read(service):
    origin = {"Origin": "https://other.example", "Access-Control-Request-Method": "GET"}
    for method in ("GET", "OPTIONS"):
        headers = service.reader.request(method, "/api/datasets", headers=origin).headers
        assert not [name for name in headers if name.startswith("access-control")]
        assert "default-src 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/api/events", "/api/jobs/prune"])
def test_bodies_are_bounded(service, course, path):
    def send(content):
        return service.writer.post(path, params={"dataset": course}, content=content)

    assert send(b" " * (2**20 + 1)).status_code == 413
    assert send(iter([b" " * 2**19] * 3)).status_code == 413  # with no length declared
    assert "nested more deeply" in refused(send(b"[" * 100 + b"]" * 100), 400)
    for content in (b"[" * 100_000, b'{"a": 1', b"\xff\xfe{}", b'{"a": NaN}'):
        assert "not one JSON value" in refused(send(content), 400)


def test_each_token_has_its_own_rate(tmp_path, monkeypatch):
    gate = Access(tmp_path, rate=3)
    now = access.time.monotonic()
    monkeypatch.setattr(access.time, "monotonic", lambda: now)
    assert [gate.admit(gate.tokens["read"]).role for _ in range(3)] == ["read"] * 3
    with pytest.raises(HTTPException, match="429"):
        gate.admit(gate.tokens["read"])
    assert gate.admit(gate.tokens["write"]).role == "write"
    now += 0.5
    assert gate.admit(gate.tokens["read"]).role == "read"


def test_tokens_are_private_long_and_different(tmp_path, monkeypatch):
    made = Access(tmp_path, rate=1).tokens
    assert (tmp_path / "write.token").stat().st_mode & 0o077 == 0
    for token, cause in (("secret", "32 or more"), (made["write"], "also the write token")):
        monkeypatch.setenv("PATHLOOM_READ_TOKEN", token)
        with pytest.raises(InputError, match=cause):
            Access(tmp_path, rate=1)


def test_a_second_service_cannot_take_over_the_record_of_jobs(service):
    assert "already" in run("serve", "--port", 0, "--state", service.log.with_name("state"), code=1).stderr
