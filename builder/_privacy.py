"""Removes from prose whatever leads back to a commit, an issue or a person."""

import re

_LEADS = re.compile(
    r"""(?x)
      (?:(?i:\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see|in|for|from)\b):?\s+)?
      (?: https?://\S*(?:github|gitlab|bitbucket|issues|jira|bugs|stackoverflow)\S*
        | (?:[\w.-]{1,40}/[\w.-]{1,60})?\#\s?\d+
        | (?i:\b(?:issue|bug|ticket|pr|gh))[-\ :\#]{0,2}\d+
        | \b(?!UTF|ISO|SHA|RFC|HTTP|AES|UCS|IEEE|PEP)[A-Z]{2,12}-\d+
        | \b(?=[0-9a-f]*\d)(?=[0-9a-f]*[a-f])[0-9a-f]{7,40}\b
      )
    | <?\b[\w.+-]{1,64}@[\w-]+\.[\w.-]+>?
    | (?:(?i:by|from|to)\s)?(?<![\w`'"])@[\w-]+
    | (?i:\b(?:patch|reported|contributed|submitted|found|spotted|provided)\s(?:\w+\s)?(?:by|from)
        |\bthanks?\b)[^.\n]*
    | \((?:[A-Z][\w.'-]+\s){1,3}via\s[^)]*\)
    """
)


def scrubbed(text: str) -> str:
    """Brackets that held nothing else go too."""
    marked = _LEADS.sub("\0", text)
    return re.sub(r" ?[(\[][\s,]*\0[\s,\0]*[)\]]|\0", "", marked)
