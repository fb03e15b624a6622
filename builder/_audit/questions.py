"""A multiple-choice question, ours or anyone's, reduced to what an audit needs."""

from builder._records import Item, Record


class Question(Record, frozen=True, kw_only=True, order=True):
    """The fields mean what they do in Item. Only our own items have spans."""

    group: str
    question: str
    choices: tuple[str, ...]
    answer: int
    id: str = ""
    task: str = ""
    tier: str = ""
    language: str = ""
    twin_set: str = ""
    # One of our items that has no twins.
    is_single: bool = False
    symptom_span: tuple[int, int] | tuple[()] = ()
    code_span: tuple[int, int] | tuple[()] = ()

    @classmethod
    def of(cls, item: "Item | Question") -> "Question":
        if isinstance(item, Question):
            return item
        shared = {
            name: getattr(item, name) for name in cls.__struct_fields__ if name != "is_single"
        }
        return cls(**shared, is_single=not item.twin_set and item.schema_version != 1)

    @property
    def symptom(self) -> str:
        return self._part(self.symptom_span)

    @property
    def code(self) -> str:
        return self._part(self.code_span)

    def _part(self, span: tuple[int, int] | tuple[()]) -> str:
        """Without a span, the whole question stands in for each of its parts."""
        return self.question[span[0] : span[1]] if span else self.question
