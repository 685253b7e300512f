"""Rows and columns that are worked out from the others, whatever they are called and wherever they stand.

A line is a row or a column. Its base is the set of lines that it is a statistic of.
"""
