"""A match, as Tantivy's query objects. No text is ever parsed as Tantivy's syntax."""

import math
from collections.abc import Callable, Sequence
from functools import cache

from tantivy import FieldType, Occur, Query, Searcher

from chirrup.backends.tantivy.slices import SCHEMA
from chirrup.model.search import AllOf, AnyOf, Match, Part, Phrase, Term

# Given a query and the field and texts of its terms, says how it counts towards relevance.
Weigh = Callable[[Query, str, Sequence[str]], Query]

_MUST, _SHOULD, _MUST_NOT = Occur.Must, Occur.Should, Occur.MustNot


def query_for(match: Match, weigh: Weigh | None = None) -> Query:
    match match:
        case Term(field, text):
            if weigh:
                return weigh(Query.term_query(SCHEMA, field, text, "freq"), field, (text,))
            return Query.term_query(SCHEMA, field, text, "basic")
        case Phrase(words):
            query = Query.phrase_query(SCHEMA, "words", list(words))
            return weigh(query, "words", words) if weigh else query
        case AnyOf(options):
            return Query.boolean_query([(_SHOULD, query_for(each, weigh)) for each in options])
        case AllOf(required, excluded):
            clauses = [(_MUST, query_for(each, weigh)) for each in required]
            clauses = clauses or [(_MUST, Query.all_query())]
            clauses += [(_MUST_NOT, query_for(each)) for each in excluded]
            return Query.boolean_query(clauses)


def within(query: Query, part: Part) -> Query:
    if not part.is_bounded:
        return query
    ids = Query.range_query(SCHEMA, "id", FieldType.Integer, part.above, part.below, False, False)
    return Query.boolean_query([(_MUST, query), (_MUST, Query.const_score_query(ids, 0))])


def may_hold(searcher: Searcher, match: Match) -> bool:
    """False only if nothing matches. It costs a tenth of a search that finds nothing."""
    match match:
        case Term(field, text):
            return searcher.doc_freq(field, text) > 0
        case Phrase(words):
            return all(searcher.doc_freq("words", word) for word in words)
        case AnyOf(options):
            return any(may_hold(searcher, each) for each in options)
        case AllOf(required):
            return all(may_hold(searcher, each) for each in required)


class Rarity:
    """Each slice scores by how rare a term is in itself. This corrects that to all of them."""

    def __init__(self, searchers: Sequence[Searcher]) -> None:
        self._overall = cache(lambda field, text: _rarity(searchers, field, text))

    def weigher(self, searcher: Searcher) -> Weigh:
        def weigh(query: Query, field: str, texts: Sequence[str]) -> Query:
            if field == "keys":
                return Query.const_score_query(query, 0)
            overall = sum(self._overall(field, text) for text in texts)
            own = sum(_rarity([searcher], field, text) for text in texts)
            return Query.boost_query(query, overall / own)

        return weigh


def _rarity(searchers: Sequence[Searcher], field: str, text: str) -> float:
    """BM25's inverse document frequency. Deleted posts still count as having the term."""
    having = sum(each.doc_freq(field, text) for each in searchers)
    lacking = max(0, sum(each.num_docs for each in searchers) - having)
    return math.log(1 + (lacking + 0.5) / (having + 0.5))
