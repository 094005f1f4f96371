"""One PostgreSQL server, or a streaming replica of one."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess

from bench.services.service import HOST, Service, find_program

_USER = "chirrup"


class Postgres(Service):
    """Keyword arguments are the server's settings, such as `fsync="off"`."""

    stop_signal = signal.SIGINT  # a fast shutdown, which does not wait for clients

    def __init__(self, *, replica_of: "Postgres | None" = None, **settings: object) -> None:
        self._programs = find_program("initdb").resolve().parent
        super().__init__()
        self._primary = replica_of
        # Every user of the machine can reach loopback, and a superuser can run programs.
        self._password: str = replica_of._password if replica_of else secrets.token_hex(16)
        self._data = self.folder / "data"
        self.settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 200,
            "dynamic_shared_memory_type": "mmap",  # a container's /dev/shm is small
            **settings,
        }
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            user = pwd.getpwnam("nobody")
            shutil.chown(self.folder, user.pw_uid, user.pw_gid)
            self.process_options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def url_of(self, database: str) -> str:
        return f"postgresql://{_USER}:{self._password}@{HOST}:{self.port}/{database}"

    def create_database(self, name: str, template: str = "template0") -> str:
        self.sql(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return self.url_of(name)

    def drop_database(self, name: str) -> None:
        self.sql(f"DROP DATABASE {name} WITH (FORCE)")

    def sql(self, statement: str, database: str = "postgres") -> str:
        return self.run("psql", "-XAt", "-d", database, "-c", statement)

    def run(self, program: str, *arguments: object, port: int | None = None) -> str:
        """Runs one of PostgreSQL's own programs against this server."""
        environment = {name: value for name, value in os.environ.items() if name[:2] != "PG"} | {
            "PGHOST": HOST,
            "PGPORT": str(port or self.port),
            "PGUSER": _USER,
            "PGPASSWORD": self._password,
            "HOME": str(self.folder),
        }
        result = subprocess.run(
            [self._programs / program, *map(str, arguments)],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            **self.process_options,
        )
        if result.returncode:
            raise RuntimeError(f"{program} failed: {result.stderr}")
        return result.stdout.strip()

    def start(self) -> None:
        if not self._data.exists():
            self._create()
        super().start()

    def command(self) -> list[str]:
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        return [str(self._programs / "postgres"), "-D", str(self._data), *settings]

    def is_ready(self) -> bool:
        try:
            return self.sql("SELECT 1") == "1"
        except RuntimeError:
            return False

    def _create(self) -> None:
        if self._primary:
            options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
            self.run("pg_basebackup", "-D", self._data, *options, port=self._primary.port)
            return
        password_file = self.folder / "password"
        password_file.write_text(self._password)
        password_file.chmod(0o644)  # the folder is private
        options = ["--no-sync", "--no-locale", "--encoding=UTF8", "--auth=password"]
        self.run("initdb", "-D", self._data, "-U", _USER, f"--pwfile={password_file}", *options)
