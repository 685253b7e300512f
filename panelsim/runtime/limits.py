"""The largest inputs that panelsim accepts, all far above real use."""

from panelsim.runtime.errors import InputError

MAX_ASSESSORS = 5_000_000
MAX_PRODUCTS = 1_000
MAX_INGREDIENTS = 100
MAX_SEGMENTS = 20
MAX_CANDIDATES = 1_000
MAX_REPLICATES = 1_000_000  # in a whole plan or benchmark
MAX_WARD_ASSESSORS = 15_000  # its memory grows with their square
MAX_RATINGS = 60_000_000
MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_CELLS = 50_000_000
MAX_CELLS = 400_000_000
MAX_COLUMNS = 200_000


def check_limit(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what`, a plural noun, before any memory is taken for them."""
    if count > limit:
        raise InputError(f"{count:,} {what} is more than the limit of {limit:,}. Use fewer {what}.")
