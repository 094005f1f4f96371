"""Says which terms satisfy a query. A query has no language, so each post is asked in its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from chirrup.model.search import AllOf, AnyOf, Match, Phrase, Term
from chirrup.search import keys
from chirrup.search.analysis import stem_of, stem_term
from chirrup.search.contractions import OTHER_SPELLING
from chirrup.search.languages import grammar_of
from chirrup.search.parsing import Query, Text

_MOST_PAIRS = 8


def match_of(query: Query, languages: Sequence[str], reader_id: int) -> AllOf:
    """Public posts and the reader's own. The caller adds the query's authors."""
    required: list[Match] = [_key(key) for key, is_wanted in query.keys if is_wanted]
    excluded: list[Match] = [_key(key) for key, is_wanted in query.keys if not is_wanted]
    wanted = [text for text in query.texts if text.is_wanted]
    for text, optional_in in zip(wanted, _optional_in(wanted, languages), strict=True):
        if not optional_in:
            required.append(_text(text, languages))
        elif len(optional_in) < len(languages):
            spared = [_key(keys.language(each)) for each in optional_in]
            required.append(AnyOf((_text(text, languages), *spared)))
    excluded += [_text(text, languages) for text in query.texts if not text.is_wanted]
    # As an exclusion, since few posts have this key and nearly all would have its opposite.
    excluded.append(AllOf((_key(keys.NOT_PUBLIC),), by_authors([reader_id])))
    return AllOf(tuple(required), tuple(excluded))


def by_authors(account_ids: Iterable[int]) -> tuple[Term, ...]:
    return tuple([_key(keys.author(id)) for id in account_ids])


def _key(text: str) -> Term:
    return Term("keys", text)


def _spelling(text: Text) -> str:
    """Of a lone word, which also matches by its stem."""
    return "" if text.is_quoted or len(text.tokens) > 1 else text.tokens[0].spelling


def _text(text: Text, languages: Sequence[str]) -> Match:
    as_typed = _as_typed(text, languages)
    other = None if text.is_quoted else OTHER_SPELLING.get(tuple([t.word for t in text.tokens]))
    if not other:
        return as_typed
    return AnyOf((as_typed, Phrase(other) if len(other) > 1 else Term("words", other[0])))


def _as_typed(text: Text, languages: Sequence[str]) -> Match:
    first, *others = text.tokens
    if others:
        phrase = Phrase(tuple([token.word for token in text.tokens]))
        # Pairs are rarer than characters, and do not span a space or a full stop.
        pairs = [_key(token.pair) for token in others if token.pair][:_MOST_PAIRS]
        return AllOf((*pairs, phrase)) if pairs else phrase
    return _any_of([Term("words", first.word), *_by_stem(first.word, _spelling(text), languages)])


def _by_stem(word: str, spelling: str, languages: Sequence[str]) -> list[Match]:
    """A post may have another word with the same stem, or the stem itself as a word."""
    terms: dict[Match, None] = {}
    stemming_to = defaultdict(list)
    for language in languages:
        if (grammar := grammar_of(language)) and (stem := stem_of(spelling, grammar)):
            terms[Term("stems", stem_term(stem, grammar))] = None
            if stem != word:
                stemming_to[stem].append(_key(keys.language(language)))
    for stem, own in stemming_to.items():
        bare = Term("words", stem)
        terms[bare if len(own) == len(languages) else AllOf((bare, _any_of(own)))] = None
    return list(terms)


def _any_of(options: Sequence[Match]) -> Match:
    return AnyOf(tuple(options)) if len(options) > 1 else options[0]


def _optional_in(texts: Sequence[Text], languages: Sequence[str]) -> list[list[str]]:
    """For each text, the languages in which it is a stop word, and not all the others are."""
    found: list[list[str]] = [[] for _ in texts]
    for language in languages if len(texts) > 1 else ():
        if grammar := grammar_of(language):
            stops = [bool(word) and grammar.is_stop_word(word) for word in map(_spelling, texts)]
            for own, is_stop in zip(found, stops, strict=True):
                if is_stop and not all(stops):
                    own.append(language)
    return found
