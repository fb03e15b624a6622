"""The reasons why a commit yields no defect."""

from builder import _limits
from builder._errors import BuilderError

DROP_REASONS = {
    "commit_too_large": f"changes more than {_limits.COMMIT_FILES} files",
    "no_source": "changes only docs, data, vendored code or other languages",
    "tests_only": "changes only tests",
    "too_many_files": f"changes more than {_limits.FIX_SOURCE_FILES} source files",
    "adds_or_removes_files": "adds or removes a source file",
    "file_too_large": f"changes a file that is missing or over {_limits.FILE_BYTES:,} bytes",
    "undecodable": "changes a file that is not text in its language's encoding",
    "generated": "changes generated code",
    "no_behaviour_change": "changes only comments, layout, annotations, names, logs or messages",
    "outside_function": "changes code outside any function",
    "adds_or_removes_functions": "only adds functions, or removes or renames one",
    "new_parameter": "adds or removes a parameter, which changes an interface",
    "imports_only": "changes only imports",
    "unparsable": "changes a function that does not parse, or nests too deeply",
    "function_too_long": f"changes a function of more than {_limits.FUNCTION_LINES} lines",
    "too_many_functions": f"changes more than {_limits.FIX_FUNCTIONS} functions",
    "change_too_large": "rewrites so much that no line can be called the faulty one",
    "doubtful": "may be a feature, a change of design or a build fix, or hold more than the fix",
    "tangled": "mixes the fix with other changes that cannot be told from it",
}
# The tests of a fix that is dropped for one of these may still isolate it.
SEPARABLE = frozenset(
    {"too_many_files", "adds_or_removes_files", "outside_function", "adds_or_removes_functions"}
    | {"too_many_functions", "change_too_large", "doubtful", "tangled"}
    | {"function_too_long", "unparsable"}
)


class DroppedError(BuilderError):
    """Ends the isolation of one commit."""

    def __init__(self, reason: str, detail: str = "") -> None:
        self.reason = reason
        self.detail = detail
