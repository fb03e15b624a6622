"""Turn real bug fixes into multiple-choice questions about code."""
