"""What speaks for a name, an id or a date. Its letters prove nothing: it must be presented as the result."""

import re

from milepost.evidence.code import printed_by
from milepost.evidence.keys import Key, is_superlative
from milepost.evidence.listing import REACH, Standing, standing
from milepost.evidence.run import SHORT_PASSAGE, Run
from milepost.evidence.sighting import Sighting
from milepost.language.words import tokens
from milepost.verdicts.candidate import Candidate, weigh
from milepost.verdicts.features.label import Company, in_company, label_features, weigh_against_rivals
from milepost.verdicts.model import Features

_SORTS = frozenset(tokens("sort sorted sort_values argsort order nlargest nsmallest value_counts most_common rank"))
_COUNTS = frozenset(tokens("value_counts uniq count size"))
_PICKS = frozenset(tokens("idxmax idxmin argmax argmin max min limit iloc mode nlargest nsmallest -1"))
_CLAUSE_END = re.compile(r"[;；。]|[.!?](?:\s|$)|,? (?:but|while|whereas|though|although) |，(?:但|而)")
_WINS = re.compile(
    r"(?i)\b(?:wins?|won|ahead|first|steeper|faster|worse|better|more|stands out|answer|selected|pick|beats?|[a-z]{3,}er(?= than| at|[.,:;(]|$))\b|答案|胜出|第一|居首"
)
_LOSES = re.compile(
    r"(?i)(?:ahead of|followed by|than|against|versus|vs\.?|over|behind|then|runner-up|second|next|not|except|exclud\w+|without|beats?|其次|高于|低于|超过|领先|第二|不是)"
    r"[ 是为:：(*]*(?:is |the |comes )*[*]*$"
)
_SECOND = re.compile(
    r"(?i)[^,;.]{0,30}\b(?:second|third|next|runner-up|follows|trails|ineligible|excluded|drops? out|misses|is not|does not)\b|[^，；。]{0,12}(?:次之|第二|第三|紧随|不符合|不满足)"
)
_LONGER_BEFORE = re.compile(r"(?<![.:!?] )\b(?!The |In |For |So |Only |Both |And |But |Now |Top )[A-Z][a-z]+[ -]$")
_LONGER_AFTER = re.compile(r"[ -](?!Province|Municipality|Co\b|Company|County|SAR|Ltd|Inc|Autonomous)[A-Z][a-z]")
_JOINED_BEFORE = re.compile(r"[A-Z0-9)]\w*\)?(?:,? and |,? or |、|和)$")
_JOINED_AFTER = re.compile(r"(?: \([^)]*\))?(?:,? and |,? or )[A-Z0-9]|[、和]")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}(?![0-9.])")
_SORTED = re.compile(r"(?i)\b(?:top|sorted|rank(?:ed|ing)|(?:de|a)scending|\w+est first)\b|排名|排序|降序|升序")
_COMPARED = re.compile(r"(?:against|versus|ahead of|followed by|compared (?:with|to)) [^)]*$")
_RANGE = re.compile(r"[0-9]{4} ?(?:[-–—~至到]|to) ?[0-9]{4}")


def weigh_name(run: Run, key: Key, sighting: Sighting, company: Company, question: str) -> Candidate:
    passage, line = sighting.passage, sighting.line
    features = label_features(key, sighting)
    before, after = line.text[: sighting.start - line.start], line.text[sighting.end - line.start :]
    features |= placing(
        key,
        sighting,
        standing(sighting) if key.selects or len(passage.text) <= SHORT_PASSAGE else Standing(REACH, REACH),
    )
    in_sentence = not sighting.label.tabular and not features["in_listing"]
    opening = _CLAUSE_END.split(before[-200:])[-1]
    clause = f"{opening} {_CLAUSE_END.split(after[:200], maxsplit=1)[0]}"
    clause_terms = key.vocabulary.terms(clause if in_sentence else "")
    won = in_sentence and (is_superlative(clause, clause_terms) or bool(_WINS.search(clause)))
    brief = not passage.said and not passage.is_dump and len(passage.text) < 600 and passage.text.count("\n") < 7
    lost = (
        in_sentence
        and bool(_LOSES.search(before[-40:]) or _SECOND.match(after) or _COMPARED.search(opening))
        and key.terms.isdisjoint({"second", "third"})
    )
    low = passage.offset + line.start
    features |= {
        "partial": sighting.partial,
        "ranked_for_key": features["top_of_ranking"] * features["covered"],
        "ranked_by_count": features["in_listing"]
        and not _COUNTS.isdisjoint(passage.code_words)
        and not key.terms.isdisjoint({"rate", *key.aggregates} - {"count", "total"}),
        "used_next": len(sighting.written) > 2
        and sighting.written not in question
        and sighting.written in _next_code(run, sighting)
        and sighting.written not in passage.code,
        "one_of_several": in_sentence and bool(_JOINED_BEFORE.search(before[-30:]) or _JOINED_AFTER.match(after)),
        "bare_figure": sighting.written.isdigit() and len(sighting.written) < 4 and not features["name_fits"],
        "inside_longer_name": sighting.written[:1].isupper()
        and bool(_LONGER_BEFORE.search(before[-25:]) or _LONGER_AFTER.match(after)),
        "in_range": bool(_RANGE.search(f"{before[-8:]}{sighting.written}{after[:8]}")) and sighting.written.isdigit(),
        "marker": sighting.label.marker and sighting.written.isdigit() and not features["top_of_ranking"],
        "called_winner": won and key.selects and not features["conflict"] and not lost,
        "only_mentioned": passage.said
        and in_sentence
        and not won
        and passage.step < run.last_step
        and len(key.terms & clause_terms) * 3 < len(key.terms),
        "wide_row": key.selects
        and sighting.label.tabular
        and sighting.label.row.count(" ") >= 2
        and sighting.start - line.start > 8,
        "called_loser": lost,
        "clause_fits": len(key.terms & clause_terms) / max(len(key.terms), 1) if in_sentence else 0,
        "clause_conflicts": in_sentence and bool(key.conflicts(clause_terms)),
        "alone": not features["in_listing"] and not lost and brief,
        "among_years": sighting.written.isdigit() and len(_YEAR.findall(line.text)) > 2,
        "whole_line": not (before + after).strip(" *.\"'[]"),
        "picked_by_code": brief and not features["in_listing"] and not _PICKS.isdisjoint(passage.code_words),
        "typed_in_code": sighting.written in passage.code,
        "in_question": sighting.written in question,
        "closing": passage.said and passage.step == run.last_step,
        "company_in_line": in_company(company, low, passage.offset + line.end),
        "looked_up": not key.selects
        and bool(features["name_fits"])
        and bool(features["entity_in_label"] or features["referent_in_label"]),
        "selection_in_dump": key.selects and passage.is_dump,
    }
    return (
        weigh_against_rivals(run, key, sighting, "name", features)
        if not key.selects
        else weigh(sighting, "name", features)
    )


def _next_code(run: Run, sighting: Sighting) -> str:
    step = sighting.passage.step + (not sighting.passage.said)
    return " ".join([passage.code for passage in run.passages if passage.step == step])


def placing(key: Key, sighting: Sighting, place: Standing) -> Features:
    """Where the sighting's row stands in its listing, against the place that the key asks for."""
    listed = place.rows > 1
    by_code = not _SORTS.isdisjoint(sighting.passage.code_words) or (
        listed and bool(_SORTED.search(sighting.label.context))
    )
    # Two or three rows fall in order by chance.
    ranked = listed and (
        (place.order != 0 and (by_code or place.rows > 3))
        or (by_code and place.order == 0 and (place.highest or place.lowest))
    )
    wanted = 1 if "second" in key.terms else 2 if "third" in key.terms else 0
    if place.above == 1 and _is_set_aside(key, sighting):
        wanted += 1
    top, bottom = place.above == wanted, place.below == 0 and not wanted
    return {
        "in_listing": listed,
        "top_of_ranking": ranked and top,
        "top_against_key": ranked
        and top
        and place.order == (1 if "min" in key.terms else -1 if "max" in key.terms else 9),
        "end_of_ranking": ranked and bottom and (place.order == 1) == key.wants_low,
        "second_of_ranking": ranked and place.above == wanted + 1 and not bottom,
        "top_of_unsorted": listed and top and not ranked,
        "middle": listed and not top and not bottom,
        "extreme": listed and place.rows < REACH + 2 and (place.lowest if key.wants_low else place.highest),
        "first_after_sort": listed and top and by_code and not ranked,
        "selection_in_listing": listed and key.selects and not (ranked and (top or bottom)),
    }


def _is_set_aside(key: Key, sighting: Sighting) -> bool:
    """Whether the row above is no contender: a total, or a name that the key itself leaves out."""
    above = "".join(sighting.passage.lines_above(sighting.line.start, 1))
    terms = key.vocabulary.terms(above) - key.vocabulary.terms(sighting.line.text)
    return "total" in terms or not terms.isdisjoint(key.entities)


def weigh_truth(run: Run, key: Key, sighting: Sighting) -> Candidate:
    features = label_features(key, sighting)
    expression = printed_by(sighting)
    features |= {
        "in_listing": sighting.label.tabular and sighting.passage.text.count("\n") > 3,
        "compared_by_code": any(sign in expression for sign in ("<", ">", "==")),
    }
    return weigh_against_rivals(run, key, sighting, "truth", features)
