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

    def is_in_sync(self) -> bool:
        return "master_link_status:up" in self.call("INFO replication")

    def call(self, command: str) -> str:
        """The answer if it is a text, or else its first line."""
        with socket.create_connection((HOST, self.port), timeout=5) as connection:
            connection.sendall(f"{command}\r\n".encode())
            with connection.makefile("rb") as answer:
                line = answer.readline().decode().strip()
                is_text = line[:1] == "$" and line != "$-1"
                return answer.read(int(line[1:])).decode() if is_text else line
