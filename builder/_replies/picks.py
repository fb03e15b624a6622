"""Which option a reply picks, however the model dressed it. A doubtful reply picks none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

UNPARSED = "unparsed"
ABSTAINED = "abstained"
# A reply that opens with one of these in brackets is no answer, whatever follows.
PROMPT_CUT = "prompt_cut"
OUT_OF_TOKENS = "out_of_tokens"

_THOUGHT = r"(?:seed:)?(?:think|thinking|thoughts?|reason|reasoning|scratchpad|analysis)"
_THOUGHTS_START = (
    rf"<{_THOUGHT}>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking|think)\|>"
    r"|<\|channel\|?>\s*(?:analysis|thought)|\A(?-i:analysis(?=[A-Z]))"
)
_THOUGHTS_END = (
    rf"</{_THOUGHT}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking|/think)\|>"
    r"|<\|channel\|>\s*final[^<]{0,40}<\|message\|>|<channel\|>|assistantfinal"
)
_THOUGHTS_EDGE = re.compile(rf"(?P<start>{_THOUGHTS_START})|{_THOUGHTS_END}", re.I)
# What follows the end of a turn is the model running on. "</s>" may also be quoted HTML.
_END_OF_TURN = re.compile(
    r"(?<=\S)\s{0,4}(?:<\|(?:eot(?:_id)?|eom_id|im_end|end|return|end_?of_?text|end.of.sentence"
    r"|end_of_turn(?:_token)?)\|>|<(?:end_of_turn|turn\||eos)>|\[eos\]"
    r"|</s>(?=\s*(?:\Z|<s>|</s>|<pad>|\[INST\])))",
    re.I,
)
# Other special tokens, Markdown, quotes, LaTeX and a terminal's colours.
_DRESS = re.compile(
    r"<\|[^|<>\s]{1,40}\|>|<(?:pad|bos|s|/?(?:b|strong|response|output))>|\x1b\[[\d;]*m"
    r"|[*`$\"“”«»\u200b\ufeff]|(?<!\w)_+(?=[^_])|(?<=[^_])_+(?!\w)|\\[()\[\]]|\\(?:text|math)\w*"
)
_PUNCTUATION = str.maketrans("\u2019。、【】「」\u2013\u2014", "'.,[][]--")

_OPTION = (
    r"(?:(?:the|la|le|die|a|l') ?)?(?:option|choice|letter|opción|opção|opzione|alternativa|letra"
    r"|lettre|вариант|选项|選項|選択肢)|la"
)
_OPEN = rf"[\s(\[{{'#>]{{0,12}}(?:(?i:{_OPTION})[\s:(\[]{{0,4}})?"
# A capital stands alone unless it starts a sentence ("A race", "I think"); a small letter
# must end its clause, so that "the answer is a loop" picks nothing.
_LINKS = "because|since|as|is|and|or|which|but|not|porque|parce|weil|perché"
_LETTER = (
    rf"(?<![A-Za-z])(?P<letter>[B-HJ-Z]|[AI](?! (?!(?:{_LINKS})\b)[a-z])|[a-z](?! +\w))"
    r"(?![A-Za-z0-9_À-ɏ+#(]|['.-][A-Za-z0-9])"
)
_HEDGE = (
    r"(?:(?:therefore|then|thus|indeed|actually|clearly|definitely|probably|likely|most likely"
    r"|perhaps|maybe|i (?:think|believe|guess|would say)|i'd say"
    r"|(?:it|that|this)(?:'s| is| must be| should be| has to be)"
    r"|not [a-z][,;]? (?:but )?),? ?){0,4}"
)
_ANSWER = (
    r"(?<![a-z])(?:answer|(?:correct|right|best|final|my) (?:option|choice|letter|guess|pick)"
    r"|respuesta|resposta|risposta|réponse|antwort|antwoord|svar(?:et)?|odpowiedź|cevap|yanıt"  # noqa: RUF001
    r"|jawaban(?:nya)?|đáp án|ответ|відповідь|الإجابة|الجواب|उत्तर|คําตอบ"
    r"|(?:opción|opção|opzione|alternativa) (?:correcta|correta|corretta)|richtige option"
    r"|答案|正确选项|正確選項|答え|正解|回答|解答|정답|(?<!오)답)"
)
_IS = (
    r"(?:is|would be|should be|must be|has to be|es|é|è|est|ist|lautet|är|to jest|adalah|là|هي|هو)"
    r"(?!\w)|应该是|应为|就是|是|为|為|は,?|은|는|คือ"
)
_QUALIFIER = r"(?: (?:correc?t[ae]|corretta|finale?|certa|الصحيحة))?"
_STATEMENTS = [
    re.compile(rf"(?i:{lead}){_OPEN}(?i:{_HEDGE}){_OPEN}{_LETTER}", re.M)
    for lead in (
        r"\\boxed",
        rf"{_ANSWER}{_QUALIFIER}[\]']?(?: ?(?:[:=>\n]|- )|(?: [\w ]{{1,30}}?)?? ?(?:{_IS}) ?:?)",
        r"\bI(?:'d|'ll| would| will|'m| am)? (?:choose|pick|select|answer|go(?:ing)? with)\b",
        r"(?<![不别若果])(?:选择|選擇|选|選):?|\belijo|\bje choisis|\bich wähle|\bescolho",
    )
]
# Words shortly before a statement's letter which make it some other answer than the reply's.
_NOT_MEANT = re.compile(
    r"(?:\b(?:incorrec?t[ae]?|wrong|tempting|naive|previous|earlier|initial|original|another"
    r"|alternative|second.best|not the|falsche|mauvaise|errada|errata|sbagliata)\b"
    r"(?!\W*(?:[,;:]|\b(?:so|and|therefore|thus|hence|the)\b))|неправильн|неверн|错误的?(?=答|选)|不正解)"
    r"[^.,;\n]{0,30}\s*\Z",
    re.I,
)
# A sentence that only supposes an answer, unless it goes on to conclude.
_SUPPOSES = re.compile(
    r"\A\W*(?:if|unless|otherwise|suppose|were|had|at first|initially"
    r"|(?:one|some|you|many) (?:might|may|could))\b(?!.*\b(?:so|therefore|thus|hence|but)\b)",
    re.I,
)
_DISOWNED = re.compile(r"[)\]]?(?:\?| (?:is|would be) (?:wrong|incorrect|not\b|tempting))")
_ANOTHER = re.compile(
    r"[)\]]?,? ?\(?(?:(?:or|oder|ou|o|или|或者?|または|and|und|和|[/&]) ?"
    r"(?:(?:maybe|perhaps|possibly|option) ){0,2}[(\[]?[A-Z](?![A-Za-z0-9_]| (?:is|was)\b)"
    r"|(?<=[, ])[A-Z](?:\W*$|,| (?:or|and) [A-Z]\b))",
    re.M,
)
_SECOND_THOUGHTS = (
    r"wait|no|nope|oops|sorry|hmm+|actually|correction|i meant?|make that|rather|scratch that"
    r"|on (?:second thoughts?|reflection)|let me correct that|不对|等等"
)
_CORRECTION = re.compile(
    rf"(?i:(?<![a-z])(?:(?:{_SECOND_THOUGHTS})[\s,.:;!-]+){{1,4}}{_HEDGE}(?:应该是|是)?)"
    rf"{_OPEN}(?=[A-Z]){_LETTER}(?=[)\]]?(?:[.!,]|\s*$| (?:instead|because|is (?:right|correct))))",
    re.M,
)
_RETRACTION = re.compile(
    r"[.!,\n-]\s{0,4}(?:wait[,.! ]+(?:no|actually)\b|no[, ]+wait|scratch that|i take that back"
    r"|(?:wait|no|actually|but)[, ]+(?:that|this)(?:'s| is) (?:wrong|incorrect|not right)"
    r"|(?:wait\W+)?let me reconsider)",
    re.I,
)
# Also said in passing, while weighing the options, so it counts only where all agree.
_PRAISE = re.compile(
    r"(?<![\w.])\(?(?P<letter>[A-Z])\)?(?: is (?:the )?(?:correct|right|best|answer)\b"
    r"(?! that| only| if)| ?(?:是正确|が正解|ist richtig|es (?:la )?correct|est correct))"
)
_STRESSED = re.compile(r"\bis:?\s{1,4}\*\*(?:(?i:option) )?\(?(?P<letter>[A-Z])[.):*]")
_ALONE = re.compile(
    rf"(?i:{_HEDGE}){_OPEN}(?P<letter>[A-Za-z])(?:です|입니다)?[\s)\]}}'.:!]*(?:, not [A-Z]\.?)?"
)
_LISTED = re.compile(
    r"^ {0,3}(?:(?i:option) )?[(\[]?(?P<letter>[A-Za-z])(?:[.):\]]| -|,? because)\s", re.M
)
_ABSTAINS = re.compile(
    r"\bI(?: do not| don't) know|\b(?:I am|I'm) (?:not sure|unsure|unable)"
    r"|\b(?:can ?not|can't|unable to|impossible to) (?:be )?(?:tell|determine|answer|say|help)"
    r"|\b(?:not enough|insufficient|(?:not|n't) have enough) (?:information|context)|\babstain",
    re.I,
)
_NONE = re.compile(r"none of (?:these|them|the (?:above|(?:other )?options))")


def read_reply(reply: str, choices: Sequence[str]) -> str:
    """The letter that the reply settles on, or the word for why there is none."""
    for ending in (PROMPT_CUT, OUT_OF_TOKENS):
        if reply.startswith(f"[{ending}]"):
            return ending
    spoken = _without_thoughts(unicodedata.normalize("NFKC", reply).replace("\r\n", "\n"))
    said = _END_OF_TURN.split(spoken, maxsplit=1)[0].strip()
    text = _DRESS.sub("", said.translate(_PUNCTUATION)).strip()
    statement = max(_statements(text), key=re.Match.end, default=None)
    if statement:
        is_two = _ANOTHER.match(text, statement.end())
        letter = _last_word("" if is_two else statement["letter"], text[statement.end() :])
    else:
        letter = _by_itself(text) or _quoted(said, choices) or _only(_PRAISE, text)
        letter = letter or _only(_STRESSED, said) or _opening(text)
        letter = letter and _last_word(letter, text)
    if letter and letter.upper() in ascii_uppercase[: len(choices)]:
        return letter.upper()
    return ABSTAINED if _ABSTAINS.search(text) else UNPARSED


def _without_thoughts(reply: str) -> str:
    """Nothing, if the thinking never ends. A chat template may have opened it."""
    kept, start, is_thinking = "", 0, False
    for edge in _THOUGHTS_EDGE.finditer(reply):
        if not is_thinking:
            kept = kept + reply[start : edge.start()] if edge["start"] else ""
        start, is_thinking = edge.end(), bool(edge["start"])
    return "" if is_thinking else f"{kept}\n{reply[start:]}"


def _statements(text: str) -> Iterator[re.Match[str]]:
    """Each place where the reply gives a letter as its own answer."""
    for pattern in _STATEMENTS:
        for match in pattern.finditer(text):
            before = re.split(r"[.!?]\s|\n", text[max(0, match.start() - 300) : match.start()])[-1]
            lead = before[-30:] + text[match.start() : match.start("letter")]
            is_aside = _SUPPOSES.match(before) or _NOT_MEANT.search(lead)
            if not is_aside and not _DISOWNED.match(text, match.end()):
                yield match


def _last_word(letter: str, rest: str) -> str:
    """The letter, unless the rest of the reply puts another in its place or takes it back."""
    for correction in reversed(list(_CORRECTION.finditer(rest))):
        letter = "" if _ANOTHER.match(rest, correction.end()) else correction["letter"]
        return "" if _RETRACTION.search(rest, correction.end()) else letter
    praised = {match["letter"] for match in _PRAISE.finditer(rest)}
    return "" if _RETRACTION.search(rest) or praised - {letter.upper()} else letter


def _by_itself(text: str) -> str:
    """A letter that has the first or the last line to itself, with none other on a line alone."""
    lines = [_ALONE.fullmatch(line) for line in text.split("\n")]
    letters = {match["letter"].upper() for match in lines if match}
    return letters.pop() if len(letters) == 1 and (lines[0] or lines[-1]) else ""


def _opening(text: str) -> str:
    """The letter that opens the reply, unless the reply goes through the options from the top."""
    letters = [match["letter"].upper() for match in _LISTED.finditer(text)]
    first = _LISTED.match(text)
    if not first or letters[:2] == ["A", "B"] or _ANOTHER.match(text, first.end("letter")):
        return ""
    is_ruled_out = re.match(r"(?i:is )?(?i:wrong|incorrect)[.:,]", text[first.end() :])
    return "" if is_ruled_out else letters[0]


def _only(pattern: re.Pattern[str], text: str) -> str:
    letters = {match["letter"].upper() for match in pattern.finditer(text)}
    return letters.pop() if len(letters) == 1 else ""


def _quoted(reply: str, choices: Sequence[str]) -> str:
    """The option whose text, or first clause ("Yes", "line 5"), is the whole reply."""
    said = _plain(reply).removeprefix("answer:").strip("`* ")
    forms = [(text, re.split("[,:]", text)[0]) for text in map(_plain, choices)]
    found = [number for number, texts in enumerate(forms) if said and said in texts]
    if not found and (said == "none" or _NONE.fullmatch(said)):
        found = [number for number, (text, _) in enumerate(forms) if _NONE.fullmatch(text)]
    return ascii_uppercase[found[0]] if len(found) == 1 else ""


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()).strip("`*. ").casefold()
