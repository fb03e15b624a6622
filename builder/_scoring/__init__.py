"""From a model's replies to its scores, a diagnosis, and a verdict on the release."""

from builder._intervals import Estimate
from builder._scoring.anchors import Link, link
from builder._scoring.batches import Provider, request_files
from builder._scoring.budgets import check_budget, reply_limit, sheet_name
from builder._scoring.horizon import Horizon
from builder._scoring.inspect_calls import ask
from builder._scoring.measures import Accuracy, Gap
from builder._scoring.replies import Replies
from builder._scoring.reply_files import read_replies
from builder._scoring.results import Results, sum_up
from builder._scoring.rotation import Rotation
from builder._scoring.scores import Score
from builder._scoring.sheets import ABLATIONS, Sheet, ablated_id, check_cutoff, make_sheet

__all__ = [
    "ABLATIONS",
    "Accuracy",
    "Estimate",
    "Gap",
    "Horizon",
    "Link",
    "Provider",
    "Replies",
    "Results",
    "Rotation",
    "Score",
    "Sheet",
    "ablated_id",
    "ask",
    "check_budget",
    "check_cutoff",
    "link",
    "make_sheet",
    "read_replies",
    "reply_limit",
    "request_files",
    "sheet_name",
    "sum_up",
]
