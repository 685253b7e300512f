"""Which traits of the assessors go with taste, or with general liking."""
