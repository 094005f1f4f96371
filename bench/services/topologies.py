"""Valkey with Sentinel, and as a Cluster. Both fail over within a few seconds."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from bench.services.service import HOST, free_port
from bench.services.valkey import Valkey

_DOWN_AFTER_MILLISECONDS = 1500
_SLOTS = 16384
_QUICK_SYNC = ("--repl-diskless-sync-delay", "0")


def _wait(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError(f"Gave up waiting until {what}")
        time.sleep(0.05)


class _Sentinel(Valkey):
    def __init__(self, master: Valkey) -> None:
        super().__init__()
        (self.folder / "sentinel.conf").write_text(
            f"sentinel monitor chirrup {HOST} {master.port} 2\n"
            f"sentinel down-after-milliseconds chirrup {_DOWN_AFTER_MILLISECONDS}\n"
            "sentinel failover-timeout chirrup 3000\n"
        )

    def command(self) -> list[str]:
        program, *_ = super().command()
        return [program, "sentinel.conf", "--sentinel", "--bind", HOST, "--port", str(self.port)]


class _Group:
    """Several servers for one `with` block."""

    url: str
    primaries: list[Valkey]  # as they were at the start
    replicas: list[Valkey]

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._start(stack)
            for replica in self.replicas:
                _wait(replica.is_in_sync, "a replica has its copy")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def _start(self, stack: ExitStack) -> None:
        raise NotImplementedError


class SentinelGroup(_Group):
    """A master, a replica and three sentinels."""

    def _start(self, stack: ExitStack) -> None:
        master = stack.enter_context(Valkey(*_QUICK_SYNC))
        replica = stack.enter_context(Valkey("--replicaof", HOST, str(master.port)))
        _wait(replica.is_in_sync, "the replica has its copy")
        sentinels = [stack.enter_context(_Sentinel(master)) for _ in range(3)]
        _wait(
            lambda: all("slaves=1,sentinels=3" in each.call("INFO sentinel") for each in sentinels),
            "the sentinels know each other",
        )
        self.primaries, self.replicas = [master], [replica]
        self.url = f"valkey+sentinel://{_addresses(sentinels)}/chirrup"


class ValkeyCluster(_Group):
    """Three shards, each with a replica."""

    def _start(self, stack: ExitStack) -> None:
        buses = [str(free_port()) for _ in range(6)]
        options = (
            *("--cluster-enabled", "yes", "--cluster-require-full-coverage", "no"),
            *("--cluster-node-timeout", str(_DOWN_AFTER_MILLISECONDS), *_QUICK_SYNC),
        )
        nodes = [stack.enter_context(Valkey(*options, "--cluster-port", bus)) for bus in buses]
        self.primaries, self.replicas = nodes[:3], nodes[3:]
        for n, node in enumerate(self.primaries):
            node.call(f"CLUSTER ADDSLOTSRANGE {n * _SLOTS // 3} {(n + 1) * _SLOTS // 3 - 1}")
        for n, node in enumerate(nodes):
            node.call(f"CLUSTER SET-CONFIG-EPOCH {n + 1}")
        for n, node in enumerate(nodes):
            for other, bus in zip(nodes[:n], buses, strict=False):
                node.call(f"CLUSTER MEET {HOST} {other.port} {bus}")
        for primary, replica in zip(self.primaries, self.replicas, strict=True):
            _replicate(replica, primary)

        def is_formed(node: Valkey) -> bool:
            has_replicas = node.call("CLUSTER NODES").count("slave") == len(self.replicas)
            return has_replicas and "cluster_state:ok" in node.call("CLUSTER INFO")

        _wait(lambda: all(map(is_formed, nodes)), "the cluster has formed")
        self.url = f"valkey+cluster://{_addresses(self.primaries)}"


def _replicate(replica: Valkey, primary: Valkey) -> None:
    command = f"CLUSTER REPLICATE {primary.call('CLUSTER MYID')}"
    _wait(lambda: replica.call(command) == "+OK", "the nodes have met")


def _addresses(servers: list[Valkey] | list[_Sentinel]) -> str:
    return ",".join(f"{HOST}:{server.port}" for server in servers)


TOPOLOGIES = {"single": Valkey, "sentinel": SentinelGroup, "cluster": ValkeyCluster}
