"""The step loop. It runs as it is, on cffi's pointers, and Cython compiles the same source to C.

The .pxd file beside each module declares its types. A function here may use only numbers, pointers, tuples of
those, and what primitives.py offers. When compiled, a list is a C array, so it comes with a count; and `/`
between two integers drops the remainder, so make one a float.
"""
