"""Compiles a strategy's Python to machine code, without ever changing one of its choices.

The result is a *decider*: one C function that takes a table and a strategy's parameters, and gives
the strategy's best options. It holds `choosing.best_options`, the strategy's methods, the view and
Python's built-in functions, all inlined. numba is not given the user's source, because its
arithmetic, lists and sorts differ from Python's. We use numba only to turn our LLVM code into
machine code, and to link in any kernels that a built-in strategy calls.

How it works
------------
The compiler walks the syntax tree as an interpreter would, but its variables hold descriptions of
values. A value is either `Known`, a real Python object, or something like a `Number`, whose type is
known but whose content is computed by LLVM instructions. An operation on known values is done at
once by Python itself. Any other writes instructions. So for `2 * BONUS + card.rank`, Python works
out `2 * BONUS`, and one checked addition is written. This walk is called *translation*.

A call is translated by walking into the callee's source. That includes `sorted`, `dict` and the
like, for which `library/` has replacements in plain Python. An `if` on a value that is not known
translates both arms, and merges their variables afterwards. A loop is translated again until the
types of its variables stop changing.

There are two ways to give up, and both still play exactly as Python would:

- A *refusal* comes during translation, at a construct or type that is not supported. The whole
  class is then interpreted, and a note quotes the user's line.
- A *doubt* comes during play, where Python would raise an exception, or where machine arithmetic
  might differ from Python's, as past 64 bits. The decider then hands that one decision to the
  interpreter. Compiled code changes nothing outside itself, so there is nothing to undo.

What compiles is listed in `tests/strategies/framework/compiler/test_constructs.py`. That list may
shrink, but does not grow, since each construct is one more way to differ from Python.
`make fuzz` compares the compiler with CPython on random programs.

Reading order
-------------
1. `values.py`: the descriptions of values.
2. `decider.py`: the entry point, and the way from a translation to cached machine code.
3. The translator. It is one object, whose class is built up in layers, each extending the next:
   `statements.py`, `expressions.py`, `hoisting.py` (work that is the same for every card),
   `calls.py`, `attributes.py`, `operators.py`, `storage.py` (memory), `flow.py` (branches and
   loops), `arithmetic.py` and `writer.py` (the LLVM function). That last extends llvmlite's
   `IRBuilder`, so a call such as `self.add` or `self.load` writes the instruction of that name.
4. Its helpers: `shapes.py` (merging types) and `intrinsics.py` (functions that are not translated
   from source).
5. `library/`: Python's containers and built-in functions.
6. `parameters.py`: how the instances of a class share one decider, and its answers.
"""
