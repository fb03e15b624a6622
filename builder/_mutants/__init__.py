"""Wrong edits that a maintainer might have made instead of the right one."""
