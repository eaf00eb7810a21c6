"""The tools that every figure is drawn with.

A figure is made by a *painter*: a function that draws on a `Sheet` (`sheet.py`). That is a new
figure, as wide as a paper's column or as a browser's page, or else the user's own axes. `marks.py`
has what several painters share, and `style.py` the colors. Only those two may be imported before
something is drawn, since the others load matplotlib, which is slow.
"""
