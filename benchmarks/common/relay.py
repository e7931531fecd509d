"""A TCP relay that stands for a network link which can fail."""

import select
import socket
import threading
import time
from contextlib import suppress


class Relay:
    """It listens on `port` of this machine, and passes each connection on to one server."""

    def __init__(self, server_host, server_port):
        self._server = (server_host, server_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        _, self.port = self._listener.getsockname()
        self._is_cut = False
        self._is_silent = False
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, seconds):
        """Close every connection, new ones too, for some time. It returns when the time is over."""
        self._is_cut = True
        time.sleep(seconds)
        self._is_cut = False

    def silence(self, seconds):
        """Drop all bytes for some time, and keep the connections open. It returns when the time is over."""
        self._is_silent = True
        time.sleep(seconds)
        self._is_silent = False

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            threading.Thread(target=self._pass_on, args=[client], daemon=True).start()

    def _pass_on(self, client):
        with client, suppress(OSError), socket.create_connection(self._server) as server:
            other_end = {client: server, server: client}
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self._is_cut:
                readable, _, _ = select.select([client, server], [], [], 0.1)
                for source in readable:
                    data = source.recv(1 << 16)
                    if not data:
                        return
                    if not self._is_silent:
                        other_end[source].sendall(data)
