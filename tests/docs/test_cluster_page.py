import re
from importlib import resources
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "cluster.md"


def test_the_sharding_plan_names_every_table():
    migrations = Path(resources.files("chirrup.store")).glob("migrations/*/*.sql")
    tables = re.findall(r"CREATE TABLE (\w+)", "".join(path.read_text() for path in migrations))
    plan = PAGE.read_text().split("## Sharding")[1].split("\n## ")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]+\|([^|]+)", plan, re.MULTILINE)))

    assert sorted(listed) == sorted([*tables, "schema_versions"]), "see Sharding in docs/cluster.md"
