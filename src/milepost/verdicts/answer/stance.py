"""What the words around a value say of it: asserted, supposed, withdrawn, denied or only compared with."""

import re

from milepost.verdicts.answer.message import Span
from milepost.verdicts.answer.question import Question
from milepost.verdicts.answer.wording import content_words, extreme_in

REACH = 120
"""Characters on each side of a value that can bear on it: a long clause."""

# Weights are points towards being the answer. What matters is their order: a withdrawal outweighs any assertion.
WITHDRAWN, SUPPOSED, ASIDE, WRONG_END = -6.0, -4.0, -2.5, -3.0
CORRECTED, CONCLUDED, ASSERTED, ON_TOPIC, RIGHT_END = 3.0, 2.0, 2.0, 2.5, 1.5

_CLAUSE_BREAK = re.compile(r"[;。!?\n，]|[.,] | (?:and|but|while|whereas|although|though|because|so|which) | [—–] ")
_SENTENCE_BREAK = re.compile(r"[;。!?\n]|\. |,? (?:but|while|whereas) |，(?:但|而)")
_FILLER = r"(?: (?:the|a|an|about|only|just|be|say|equal to|that of|in|second-placed?|runner-up|[\w-]+'s))*[ \"'$€£¥]*$"
_DENIED = re.compile(
    r"(?:\b(?:not|never|neither|nor|rather than|instead of|unlike|excluding|except|other than|at least|at most|up from"
    rf"|down from|short of|ruled? out|as opposed to|cannot)|n't|≠|!=){_FILLER}|(?:不是|并非|而非|不为|不等于|排除|除了"
    r"|至少)[ \"]*$"
)
_OUTDONE = re.compile(
    r"\b(?:ahead of|followed by|versus|vs\.?|against|compared (?:with|to)|beat(?:s|ing)?|edg\w+ out|overt(?:ook"
    rf"|akes)){_FILLER}|领先于? *$"
    r"|(?:,|just|well) (?:ahead of|followed by)(?: [\w-]+){1,3}(?: at| with| on|'s| \() ?[$€£¥]?$"
)
_COMPARED = re.compile(
    rf"(?:\b(?:than|above|below|exceed(?:s|ed|ing)?|surpass\w+|outperform\w*)){_FILLER}|(?:[高低大小多少]于|超过了?) *$"
)
_REJECTED = re.compile(
    r"[ \"')%]*(?:[a-z]+ )?(?:(?:,? which |,? but (?:that|this|it) )?(?:is|was|would be) (?:wrong|incorrect|a mistake"
    r"|an error"
    r"|not (?:the (?:answer|\w+est|top|winner)|correct|right)|excluded|ruled out)|(?:does|did|do)(?: not"
    r"|n't) (?:qualify|meet))"
    r"| (?:does|did|do|is|was)(?: not|n't)(?:[.;]|$)"
    r"|[，, ]*(?:是错|有误|不对|不正确|并?不是|不符合)"
)
_PLACED = r"(?:second|third|2nd|3rd|runner[- ]up|next)\b"
_BELOW_FIRST = re.compile(rf"{_PLACED}|第[二三]|其次")
_LOWER_ROW = re.compile(r"\n[| ]*(?:[2-9]|[1-9][0-9])(?:[.)]| \|) +$")
_RUNNER_UP_BEFORE = re.compile(
    rf"\b{_PLACED}(?! (?:to|behind|after|only))(?:[- ]\w+){{0,2}}(?: is| was| comes?|:|,)? \(?$"
    r"|(?:其次|第[二三]名?)[是为:]? *$"
)
_RUNNER_UP_AFTER = re.compile(
    rf"(?: \([^()]*\))?[ ,(]*(?:(?:is|was|ranks|ranked|comes|came|places|in|a|the|close|distant|only|just) )*"
    rf"(?:{_PLACED}(?!(?: place)?(?::| is| was))"
    r"|(?:overtaken|beaten|surpassed|outranked) by|behind\b|trail|follow(?:s|ed(?! by)))"
    r"|(?:\([^()]*\))?(?:[位排][居名列在]?|仅)?(?:第[二三]|次之|紧随|次于)"
)
_WITHDRAWN = re.compile(
    r"\b(?:first (?:pass|attempt|try|estimate|calculation|run)|at first|initial(?:ly)?|earlier|previously|originally"
    r"|i (?:first|had)|mistakenly|wrongly|naive\w*|before (?:remov|correct|fix|clean|dedup)\w+|(?:previous"
    r"|original) (?:answer|result))\b"
    r"|最初|起初|初步|之前|先前|第一次|一开始|误"
)
_CORRECTED = re.compile(
    r"\b(?:correct(?:ed|ing|ion)?|actual(?:ly)?|revised|re-?(?:check|comput|calculat|runn)\w*|should be|in fact"
    r"|after (?:fix|remov|dedup|exclud|dropp)\w+|go with|settle on)\b|正确|更正|修正|重新|实际|应为|而是|去重后"
)
_CONCLUDED = re.compile(
    r"\b(?:so|therefore|thus|hence|overall|in (?:total|short|summary|conclusion)|finally|leav(?:es|ing)|giv(?:es|ing)"
    r"|of (?:those|these|them|which))\b|因此|所以|综上|故|最终|可见|其中"
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|would|could|might|may be|maybe|perhaps|possibl[ey]|depend\w+|alternatively)\b|如果|若"
    r"|可能|也许|取决"
)
_ASSERTED = re.compile(
    r"(?:\b(?:is|was|are|were|be|equals?|gives?|giving|get|got|yields?|totals?|totall?ed|(?:comes?|came|works?"
    r"|amounts?)(?: out)? (?:to|at)"
    r"|leav(?:es|ing)|belongs to|(?:came|occurred|happened|peaked)(?= [io]n)|st(?:ands|ood) at|reache[sd]|it's)"
    r"|[:=≈→为是有达]|等于|共计?|合计)"
    r"(?: ?(?:the|about|approximately|roughly|around|exactly|only|therefore|thus|actually|in|on|约|了|~))*[ \"'$€£¥]*$"
)
_GLOSS = re.compile(r"(?:, (?:which|or)|\bnote:|\bfor (?:reference|comparison|context))\b|相当于|注:|作为参考")
_WORK = re.compile(
    r"\b(?:i|we)(?:'ve| have)? (?:first |then )?(?:tried|loaded|read|checked|searched|looked|scanned|dropped|removed"
    r"|merged|started|examined|filtered|excluded|ran|used)\b|读取|加载|尝试|剔除|排除了"
)
_WINS = re.compile(r"\b(?:first|leads?|led|tops|wins?|winner|peak\w*)\b|第一|居首|首位|领先")
_FULLY_ON_TOPIC = 4
"""Words shared with the question at which a clause plainly restates it."""


class Context:
    """The clause and the sentence on each side of a value, in lower case."""

    __slots__ = ("after", "before", "clause", "lead", "lower_row")

    def __init__(self, lower: str, span: Span, within: Span) -> None:
        before = lower[max(span[0] - REACH, within[0]) : span[0]]
        self.after = lower[span[1] : min(span[1] + REACH, within[1])].partition("\n")[0]
        self.lead = _SENTENCE_BREAK.split(before)[-1]
        self.before = _CLAUSE_BREAK.split(self.lead)[-1]
        self.clause = f"{self.before} {_CLAUSE_BREAK.split(self.after, 1)[0]}"
        self.lower_row = bool(_LOWER_ROW.search(before[-10:]) and not self.after[1:2].isalpha())

    def denies(self) -> bool:
        """Whether the value is said not to be the answer."""
        return bool(_DENIED.search(self.lead[-40:]) or _REJECTED.match(self.after))

    def ranks_below(self, question: Question) -> bool:
        """Whether the value is a runner-up, or what the answer is compared with."""
        near = self.lead[-40:]
        if _OUTDONE.search(near):
            return True
        if _COMPARED.search(near):
            # Asked for the higher, "A is lower than B" answers B.
            return not question.extreme or extreme_in(self.before) != -question.extreme
        return not question.placing and bool(
            _RUNNER_UP_BEFORE.search(near) or _RUNNER_UP_AFTER.match(self.after) or self.lower_row
        )

    def supposes(self) -> bool:
        """Whether the value holds only on a condition."""
        return bool(
            _SUPPOSED.search(self.clause)
            or self.lead.lstrip(" (").startswith(("if ", "otherwise", "如果", "若", "否则"))
        )

    def withdraws(self) -> bool:
        return bool(_WITHDRAWN.search(self.lead) and not _CORRECTED.search(self.before))

    def weight(self, question: Question, selects: bool) -> float:
        """Points for being the answer. `selects`: the answer is a thing picked as the highest or lowest."""
        shared = len(content_words(self.clause) & question.words)
        weight = (
            ON_TOPIC * min(shared / _FULLY_ON_TOPIC, 1)
            + ASSERTED * bool(_ASSERTED.search(self.before[-40:]))
            + CONCLUDED * bool(_CONCLUDED.search(self.lead))
            + CORRECTED * bool(_CORRECTED.search(self.lead))
            + ASIDE * bool(_WORK.search(self.before))
            + WITHDRAWN * self.withdraws()
            + SUPPOSED * self.supposes()
            + ASIDE
            * (self.lead.count("(") > self.lead.count(")") or "|" in self.lead or bool(_GLOSS.search(self.lead)))
        )
        if selects and question.placing:
            return weight + CORRECTED * bool(_BELOW_FIRST.search(self.clause))
        if selects:
            end = extreme_in(self.clause)
            if end and end == -question.extreme and not _COMPARED.search(self.before):
                return weight + WRONG_END
            return weight + RIGHT_END * bool(end or _WINS.search(self.clause))
        return weight
