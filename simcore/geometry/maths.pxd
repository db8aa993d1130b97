# What the step loop uses of maths.py.
cdef (double, double) sincos(double radians) noexcept nogil
cdef double norm(double dx, double dy) noexcept nogil
