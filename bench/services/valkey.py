"""One Valkey or Redis server, which keeps nothing on disk."""

import socket

from bench.services.service import HOST, Service, find_program


class Valkey(Service):
    def __init__(self, *options: str) -> None:
        super().__init__()
        self.options = options
        self.url = f"redis://{HOST}:{self.port}"

    def command(self) -> list[str]:
        program = find_program("valkey-server", "redis-server")
        return [str(program), "--bind", HOST, "--port", str(self.port), "--save", "", *self.options]

    def is_ready(self) -> bool:
        try:
            return self.call("PING") == "+PONG"
        except OSError:
            return False

    def call(self, command: str) -> str:
        """The first line of the answer."""
        with socket.create_connection((HOST, self.port), timeout=5) as connection:
            connection.sendall(f"{command}\r\n".encode())
            with connection.makefile() as answer:
                return answer.readline().strip()
