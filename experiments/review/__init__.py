"""A review: where a strategy loses, compared with a stronger *advisor* in its seat.

`branches` finds the decisions at which the two disagree, and what each of them costs. `situations`
sorts those into kinds that a person would recognize. `experiment` adds them up, and `result`
reports the sums.
"""
