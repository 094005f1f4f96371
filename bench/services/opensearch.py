"""One small OpenSearch node, from conda-forge's package, with no security plugin."""

import os
import shutil
from urllib.request import ProxyHandler, build_opener

from bench.services.service import HOST, Service, find_program, free_port

_JVM = (
    "-Xms384m",
    "-Xmx384m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # it starts in half the time
    "-javaagent:agent/opensearch-agent.jar",
)


class OpenSearch(Service):
    def __init__(self) -> None:
        super().__init__()
        self.url = f"http://{HOST}:{self.port}"
        self._program = find_program("opensearch").resolve()
        (self._program.parents[1] / "plugins").mkdir(exist_ok=True)  # the package leaves it out
        config = self.folder / "config"
        shutil.copytree(self._program.parents[1] / "config", config)
        (config / "jvm.options").write_text("\n".join((*_JVM, f"-Djava.io.tmpdir={self.folder}")))
        own = {
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(self.folder),
            "OPENSEARCH_JAVA_HOME": str(self._program.parents[3] / "lib" / "jvm"),
        }
        self.process_options = {"env": os.environ | own}
        if os.geteuid() == 0:  # OpenSearch refuses to run as root
            for path in (self.folder, *self.folder.rglob("*")):
                shutil.chown(path, "nobody")
            self.process_options["user"] = "nobody"

    def command(self) -> list[str]:
        settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self.folder / "data",
            "path.logs": self.folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        return [str(self._program), *(f"-E{name}={value}" for name, value in settings.items())]

    def is_ready(self) -> bool:
        try:
            health = f"{self.url}/_cluster/health?wait_for_status=yellow"
            build_opener(ProxyHandler({})).open(health, timeout=5).close()
        except OSError:
            return False
        return True
