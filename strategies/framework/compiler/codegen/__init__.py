"""Writing LLVM code for values of known types: numbers, branches, loops and memory."""
