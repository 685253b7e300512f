"""Each screen has `layout`, which draws it, and `connect`, which makes it work in one tab."""
