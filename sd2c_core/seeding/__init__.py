"""Seeds and corrections: parse, match, spread, judge, diagnose, suggest."""
