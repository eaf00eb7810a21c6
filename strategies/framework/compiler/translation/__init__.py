"""From Python functions to LLVM code, by following the source with values of known types.

On `codegen.flow.Flow`, each class adds a layer: Operators, Objects, Calls, Expressions, Translator.
Every call is inlined, and whatever is known beforehand is worked out by CPython itself.
"""
