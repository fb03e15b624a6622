import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._defects.symptom import symptom_of, topic_of
from builder._privacy import scrubbed


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "fix(cli): crash when the help text is empty (#412)",
            "crash when the help text is empty.",
        ),
        (
            "Use a lock\n\nTwo writers lost each other's rows because nothing was locked.",
            "Two writers lost each other's rows.",
        ),
        ("Fix reloader hanging on exit by closing the pipe", "reloader hanging on exit."),
        ("Fix export failing unless `flush_all` is called", ""),
        ("Fix wrong variable in the export loop", ""),
        ("Fixes #12", ""),
        ("Add a check\n\nSigned-off-by: A Name <a@example.com>", ""),
    ],
)
def test_a_symptom_says_what_went_wrong_and_no_more(message, expected):
    assert symptom_of((message,), {"flush_all"}) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Fix handling of URL fragments", "handling of URL fragments"),
        ("fix: allow empty group names", "allow empty group names"),
        ("fix: use the session cache for lookups", ""),
        ("Fix bug in split_link", ""),
    ],
)
def test_a_topic_names_behaviour(message, expected):
    assert topic_of(message, set(), "split_link") == expected


@pytest.mark.parametrize(
    "lead",
    ["#123", "GH-77", "LANG-1234", "3fa9c01d", "a@example.com", "@someone", "Thanks to Some One"],
)
def test_nothing_leads_back_to_the_fix(lead):
    assert scrubbed(f"UTF-8 in size() fails {lead}").strip() == "UTF-8 in size() fails"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(alphabet="fix crash when `#1(): \n-@é", max_size=200))
def test_any_message_gives_one_line(message):
    assert "\n" not in symptom_of((message,), set()) + topic_of(message, set(), "f")


def test_scrubbing_keeps_brackets_that_were_empty_before():
    assert scrubbed("Wrong for []byte and () (#12)") == "Wrong for []byte and ()"
