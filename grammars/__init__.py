"""The languages, one folder each. docs/languages.md says how to add one."""
