"""The dates that bound a run."""

from datetime import UTC, date, datetime, time

from builder._errors import BuilderError

Bound = str | date | None
ALL_TIME = (-(2**62), 2**62)


def window(since: Bound, until: Bound) -> tuple[int, int]:
    """The first and the last second. Both days are included, and a time with no zone is in UTC."""
    first = ALL_TIME[0] if since is None else _seconds("--since", since, time.min)
    last = ALL_TIME[1] if until is None else _seconds("--until", until, time(23, 59, 59))
    if first > last:
        raise BuilderError(f"--since {since} is later than --until {until}.")
    return first, last


def _seconds(option: str, bound: str | date, time_of_day: time) -> int:
    text = str(bound).strip()
    try:
        if len(text) <= len("2026-01-31"):
            moment = datetime.combine(date.fromisoformat(text), time_of_day)
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        raise BuilderError(f"{option} {text!r} is not a date. Write it like 2026-01-31.") from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
