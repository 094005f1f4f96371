"""Prints results as a Markdown table, in units of bare HTTP."""

from bench.load import Request, drive

_COLUMNS = ("Request", "Per second", "p50 ms", "p99 ms", "KB", "CPU µs", "× bare", "Limit", "MB")


class Report:
    """The machine's speed drifts, so the unit is measured again beside every row."""

    def __init__(self, bare):
        self._bare = bare
        self.units = [self.measure_unit()]

    def measure_unit(self):
        return drive(self._bare, [Request("/")], seconds=1).cpu_us

    def heading(self, title):
        print(f"\n### {title}\n")
        print_row(_COLUMNS)
        print_row(["---", *["--:"] * (len(_COLUMNS) - 1)])

    def times_bare(self, result):
        """Call it right after the run."""
        self.units.append(self.measure_unit())
        return result.cpu_us / (sum(self.units[-2:]) / 2)

    def row(self, name, result, limit=None):
        ratio = self.times_bare(result)
        is_counted = result.megabytes > 0  # a server given by address alone shows no CPU
        print_row(
            [
                name,
                f"{result.per_second:,.0f}",
                f"{result.p50_ms:.1f}",
                f"{result.p99_ms:.1f}",
                f"{result.kilobytes:.0f}",
                f"{result.cpu_us:,.0f}" if is_counted else "",
                f"{ratio:.1f}" if is_counted else "",
                f"{limit}{' (over)' * (ratio > limit)}" if limit and is_counted else "",
                f"{result.megabytes:.0f}" if is_counted else "",
            ]
        )

    def close(self):
        units = sorted(self.units)
        middle = units[len(units) // 2]
        print(f"\nBare HTTP: {middle:.1f} µs a request ({units[0]:.1f} to {units[-1]:.1f}).")


def print_row(cells):
    print("| " + " | ".join(cells) + " |", flush=True)
