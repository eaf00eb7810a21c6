"""The tools that every figure is drawn with.

A figure is a function that paints on a `Sheet` (`sheet.py`), which is a new figure one column of a
paper wide, or the user's own axes. `marks.py` has what several figures paint, and `style.py` the
colors. Only those two may be imported before something is drawn, since the others load matplotlib.
"""
