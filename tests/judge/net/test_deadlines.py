"""A sync call's deadline covers finding the host, too."""

import socket
import threading

import pytest

import jevjudge
from jevjudge import create_classifier
from tests.judge.services import QUESTIONS, keeping_alive


def test_a_lookup_that_hangs_ends_at_the_deadline(monkeypatch):
    test_ended = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: test_ended.wait(30) and [])
    classifier = create_classifier(base_url="http://localhost:1", timeout=0.05, retries=0)
    with pytest.raises(jevjudge.DeadlineError):
        classifier.evaluate("s", QUESTIONS)
    test_ended.set()


def test_a_lookup_that_fails_is_our_own_error(monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror("no such name")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(jevjudge.TransportError, match="no such name"):
        create_classifier(base_url="http://localhost:1", retries=0).evaluate("s", QUESTIONS)


def test_the_next_address_is_tried_when_one_refuses(monkeypatch):
    real = socket.getaddrinfo

    def two_addresses(host, *arguments, **options):
        names = ["127.0.0.2", "127.0.0.1"] if host == "localhost" else [host]
        return [entry for name in names for entry in real(name, *arguments, **options)]

    with keeping_alive() as server:
        monkeypatch.setattr(socket, "getaddrinfo", two_addresses)
        url = f"http://localhost:{server.server_port}"
        assert create_classifier(base_url=url, retries=0).evaluate("s", QUESTIONS).answers
