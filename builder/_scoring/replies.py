"""One file of a model's replies, whichever tool wrote it."""

from builder._records import Record


class Tokens(Record, frozen=True):
    """Totals over the replies that report them. `output` includes `thinking`."""

    replies: int = 0
    input: int = 0
    output: int = 0
    thinking: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*(getattr(self, n) + getattr(other, n) for n in self.__struct_fields__))


class Replies(Record, frozen=True, kw_only=True):
    """The replies as (id, text). The model's name is a guess unless the file gives it."""

    source: str
    model: str
    texts: tuple[tuple[str, str], ...]
    # The thinking that the model was allowed: a number of tokens, or an effort such as "high".
    budget: str = ""
    tokens: Tokens = Tokens()
    notes: tuple[str, ...] = ()
