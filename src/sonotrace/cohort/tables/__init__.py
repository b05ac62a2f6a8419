"""Tables as people save them: their worksheets, headings, rows, labels and paths."""
