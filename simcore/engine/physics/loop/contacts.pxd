@cython.locals(solve=bint, up=double)
cdef void pre_solve(Pointer arbiter, Pointer _space, Run *run) noexcept nogil
cdef Doubles _body_of(Pointer shape) noexcept nogil
cdef bint _is_watched(Doubles first, Doubles second) noexcept nogil
cdef void _feel_field(Run *run, Doubles field, Doubles zone, Doubles body) noexcept nogil
cdef bint _is_step(Doubles proxy, ContactSet contact) noexcept nogil
cdef bint _is_held(Doubles world, Pointer arbiter, Doubles a, Doubles b, ContactSet contact, double depth) noexcept nogil
cdef double _speed_along(Doubles body, Vect point, Vect normal) noexcept nogil
cdef (double, double) _material(Doubles shape, double x, double y) noexcept nogil
