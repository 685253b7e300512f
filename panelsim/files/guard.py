"""Keeping text such as `=A` or `-20% salt` from running as a formula when a CSV is opened.

An apostrophe goes in front on writing and comes off on reading. Signed numbers need none.
"""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"['\s]*[=+\-@]"
_SIGNED_NUMBER = r"^[+\-]\d+(\.\d+)?$"


def guard(texts: pa.Array) -> pa.Array:
    guarded = pc.replace_substring_regex(texts, f"^({_FORMULA})", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(texts, _SIGNED_NUMBER), texts, guarded)


def unguard(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^'({_FORMULA})", r"\1", max_replacements=1)
