import re

from chirrup.api.routing import all_routes
from tests.support.api_docs import PAGE, listed_as_not_served, up_to_date_page


def test_the_table_of_routes_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert "| `/api/v1/timelines/home` | GET |" in page
    assert page == up_to_date_page(), "run `python -m tests.support.api_docs`"


def test_nothing_that_is_served_is_listed_as_not_served():
    def shapes(names):
        return {re.sub(r"\{\w+\}", "{}", name) for name in names}

    listed = shapes(listed_as_not_served())
    assert listed
    assert not listed & shapes(route.name for route in all_routes())
