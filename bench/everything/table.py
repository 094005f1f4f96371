"""Sorts the costs by how far they are from their limits, and by how they grow."""

from bench.everything.meter import Cost
from bench.report import print_row

# In bare HTTP. Any other read has `_PAGE_LIMIT`; `python -m bench core` judges the writes.
_LIMITS = {
    "GET /api/v1/timelines/home": 4,
    "GET /api/v1/accounts/{id}/statuses": 4,
    "GET /api/v1/chirrup/feeds/for_you": 15,
}
_PAGE_LIMIT = 20
_MOST_GROWTH = 2
_IDLE_LIMIT = 0.001  # of a core, for each job
_FEW_STEPS = 2000  # about 50 µs; growth below that is no finding


def print_tables(costs, units, rests, most):
    """`costs` and `units`, which are the microseconds of bare HTTP, are by size, rising."""
    sizes = list(costs)
    names = sorted({name for each in costs.values() for name in each})
    for title, unit, prefixes in (
        ("Reads", "bare HTTP", ("GET",)),
        ("Writes, each with a commit of its own", "bare HTTP", ("POST", "PUT", "PATCH", "DELETE")),
        ("Consumers, for each entry of small batches", "µs", ("consumer",)),
        ("Jobs, with work and idle", "µs", ("job",)),
        ("Commands", "ms", ("chirrup",)),
    ):
        rows = [
            _row(name, [costs[size].get(name, Cost()) for size in sizes], units, unit, rests)
            for name in names
            if name.startswith(prefixes)
        ]
        over = sum(distance > 1 for (distance, _), _ in rows)
        print(f"\n### {title}: {len(rows)}, of which {over} are over a limit\n")
        print(f"CPU in {unit}, cold / warm.\n")
        print_row(["Name", *sizes, "Of its limit", "Growth", "SQL steps", "Note"])
        print_row(["---", *["--:"] * (len(sizes) + 3), "---"])
        for _, cells in sorted(rows, reverse=True)[:most]:
            print_row(cells)


def _row(name, costs, units, unit, rests):
    def scaled(microseconds, bare):
        if microseconds is None:
            return None
        # A request made in process lacks the cost of HTTP itself.
        return {"µs": microseconds, "ms": microseconds / 1000}.get(unit, microseconds / bare + 1)

    pairs = [
        (scaled(cost.cold, bare), scaled(cost.warm, bare))
        for cost, bare in zip(costs, units.values(), strict=True)
    ]
    before, last = (warm or cold for cold, warm in (pairs * 2)[-2:])
    growth = last / before if last and before else 0
    share = 0
    if last and name.startswith("GET"):
        share = last / _LIMITS.get(name.partition(" [")[0], _PAGE_LIMIT)
    elif costs[-1].warm and name in rests:
        share = last / 1e6 / rests[name] / _IDLE_LIMIT
    fewer, steps = (cost.steps for cost in (costs * 2)[-2:])
    step_growth = steps / max(fewer, _FEW_STEPS)
    note = " ".join(costs[-1].longest_sql.split())[:90] * (step_growth > _MOST_GROWTH)
    distance = max(share, growth / _MOST_GROWTH, step_growth / _MOST_GROWTH)
    return (distance, last or 0), [
        f"`{name}`",
        *(" / ".join(f"{each:,.1f}" for each in pair if each) for pair in pairs),
        f"{share:.1f}" if share else "",
        f"{growth:.1f}" if growth else "",
        f"{fewer:,} → {steps:,}" if steps else "",
        note or costs[-1].note,
    ]
