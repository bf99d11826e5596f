"""Card tables, one row for each kind of card, read from text files and workbooks.

`files` reads a file's sheets, `layout` finds the cards in them, `columns` and `copies` say what
each column holds, and `card_table` reads the rows. Where a person could read a sheet in two ways,
the error is an `AmbiguousTable`, which gives the line of `table:` for each reading.
"""
