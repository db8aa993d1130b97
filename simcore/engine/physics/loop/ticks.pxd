cpdef tuple advance(addresses, bodies, constraints, moves, watched, ticks)
cdef Py_ssize_t _run_ticks(Run *run, Py_ssize_t ticks) noexcept nogil
cdef void _start_movers(Run *run) noexcept nogil
cdef void _finish_movers(Run *run) noexcept nogil
cdef bint _integrate(Run *run, double dt) noexcept nogil
cdef void _prevent_tunnelling(Pointer walls, Doubles body, Doubles record) noexcept nogil
cdef (bint, double, double) _find_wall(Pointer walls, Doubles record, Point end) noexcept nogil
cdef bint _write_states(Run *run) noexcept nogil
