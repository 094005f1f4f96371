"""Prints results as Markdown tables, in units of bare HTTP."""

from statistics import mean, median

from bench.load import Request, drive

_COLUMNS = ("Request", "Per second", "p50 ms", "p99 ms", "KB", "MB", "CPU µs", "× bare", "Limit")


class Report:
    """The machine's speed drifts, so the units are measured again beside every row."""

    def __init__(self, bare_servers):
        self._units = {server: [] for server in bare_servers}
        self._measure_units()

    def heading(self, title):
        print(f"\n### {title}\n")
        print_row(_COLUMNS)
        print_row(["---", *["--:"] * (len(_COLUMNS) - 1)])

    def times_bare(self, result):
        """As `on uvicorn (on Granian)`. Call it right after the run."""
        self._measure_units()
        own, granian = (result.cpu_us / mean(units[-2:]) for units in self._units.values())
        return f"{own:.1f} ({granian:.1f})"

    def row(self, name, result, limit=None):
        cells = [name, f"{result.per_second:,.0f}", f"{result.p50_ms:.1f}", f"{result.p99_ms:.1f}"]
        cells.append(f"{result.kilobytes:.0f}")
        if result.megabytes:  # a server given by its address alone shows neither CPU nor memory
            cells += [f"{result.megabytes:.0f}", f"{result.cpu_us:,.0f}", self.times_bare(result)]
            cells.append(str(limit or ""))
        print_row(cells)

    def close(self):
        own, granian = (
            f"{median(units):.1f} µs ({min(units):.1f} to {max(units):.1f})"
            for units in self._units.values()
        )
        print(f"\nBare HTTP: {own} on uvicorn; {granian} on Granian.")

    def _measure_units(self):
        for server, units in self._units.items():
            units.append(drive(server, [Request("/")], seconds=1).cpu_us)


def print_heading(title, *columns):
    print(f"\n### {title}\n")
    print_row(columns)
    print_row(["---", *["--:"] * (len(columns) - 1)])


def print_row(cells):
    print("| " + " | ".join(cells) + " |", flush=True)
