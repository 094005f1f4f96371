import random
import re
import time

from tests.support.process import chirrup


def write_history(folder):
    """Each reader follows ten authors, and likes what one of them writes, some posts later."""
    dice, start = random.Random(1), int(time.time()) - 100_000
    follows = [(f"reader{r}", f"author{a}") for r in range(10) for a in range(10)]
    posts = [(n, f"author{dice.randrange(10)}", start + 300 * n, "hello") for n in range(300)]
    likes = [(a.replace("author", "reader"), n, at + 2000) for n, a, at, _ in posts]
    options = []
    for name, header, rows in (
        ("follows", "follower followee", follows),
        ("posts", "id author created_at text", posts),
        ("likes", "account post created_at", likes),
    ):
        path = folder / f"{name}.csv"
        path.write_text("\n".join(",".join(map(str, row)) for row in (header.split(), *rows)))
        options += [f"--{name}", path]
    return options


def test_a_model_is_trained_promoted_and_rolled_back(new_store, tmp_path):
    store = new_store()
    refused = chirrup(store, "model", "train", check=False)
    assert (refused.returncode, "too little to learn from" in refused.stderr) == (1, True)
    chirrup(store, "import", "network", *write_history(tmp_path))
    report = chirrup(store, "model", "train").stdout
    mrr = {name: float(value) for name, value in re.findall(r"(?m)^(\D+?) +(\d\.\d+) ", report)}
    assert mrr["For you, trained"] > 2 * mrr["Chronological"]
    assert "Model 1 now serves 1%" in report
    assert chirrup(store, "model", "promote").stdout == "Model 1 is live.\n"
    assert "untrained formula" in chirrup(store, "model", "rollback").stdout
    listed = chirrup(store, "model", "list").stdout
    assert re.match(r" +1 .* withdrawn .* MRR .* rolled back", listed)
